//! Directed graphs in compressed sparse row form, their strongly connected components, and disjoint
//! sets.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edge<T> {
    pub to: u32,
    pub data: T,
}

/// Edges grouped by the vertex that they leave. To fill one, `push` a vertex's edges and then call
/// `end_vertex`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Digraph<T> {
    /// Where each vertex's edges start, and one more for the end.
    starts: Vec<u32>,
    pub edges: Vec<Edge<T>>,
}

impl<T> Default for Digraph<T> {
    fn default() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }
}

impl<T: Copy + Default> Digraph<T> {
    /// Each edge is `(from, to, data)`.
    pub(crate) fn from_edges(
        vertices: usize,
        edges: impl Iterator<Item = (u32, u32, T)> + Clone,
    ) -> Self {
        let mut graph = Self::default();
        graph.refill(vertices, edges);
        graph
    }

    pub(crate) fn clear(&mut self) {
        self.starts.truncate(1);
        self.edges.clear();
    }

    /// Adds an edge from the vertex that is being filled.
    #[inline]
    pub(crate) fn push(&mut self, to: usize, data: T) {
        self.edges.push(Edge { to: to as u32, data });
    }

    #[inline]
    pub(crate) fn end_vertex(&mut self) {
        self.starts.push(self.edges.len() as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The edges that leave a vertex.
    #[inline]
    pub(crate) fn from(&self, vertex: usize) -> &[Edge<T>] {
        &self.edges[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (u32, u32, T)> + Clone {
        (0..self.len()).flat_map(|v| self.from(v).iter().map(move |e| (v as u32, e.to, e.data)))
    }

    pub(crate) fn map<U>(&self, convert: impl Fn(T) -> U) -> Digraph<U> {
        let edges = self.edges.iter().map(|edge| Edge { to: edge.to, data: convert(edge.data) });
        Digraph { starts: self.starts.clone(), edges: edges.collect() }
    }

    /// A copy with every edge turned round.
    pub(crate) fn reversed(&self) -> Self {
        Self::from_edges(self.len(), self.all().map(|(from, to, data)| (to, from, data)))
    }

    /// Becomes `other` with every edge turned round, reusing its own memory.
    pub(crate) fn reverse(&mut self, other: &Self) {
        self.refill(other.len(), other.all().map(|(from, to, data)| (to, from, data)));
    }

    fn refill(&mut self, vertices: usize, edges: impl Iterator<Item = (u32, u32, T)> + Clone) {
        self.starts.clear();
        self.starts.resize(vertices + 2, 0);
        edges.clone().for_each(|(from, ..)| self.starts[from as usize + 2] += 1);
        for vertex in 0..vertices {
            self.starts[vertex + 2] += self.starts[vertex + 1];
        }
        self.edges.resize(self.starts[vertices + 1] as usize, Edge::default());
        edges.for_each(|(from, to, data)| {
            let next = &mut self.starts[from as usize + 1];
            self.edges[*next as usize] = Edge { to, data };
            *next += 1;
        });
        self.starts.pop();
    }

    /// For each vertex, whether one of `sources` leads to it.
    pub(crate) fn reached_from(&self, sources: impl Iterator<Item = u32>) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.len()], Vec::from_iter(sources));
        while let Some(vertex) = open.pop() {
            if !std::mem::replace(&mut reached[vertex as usize], true) {
                open.extend(self.from(vertex as usize).iter().map(|edge| edge.to));
            }
        }
        reached
    }

    /// Numbers the strongly connected components, and returns each vertex's with their count.
    /// This is Tarjan's algorithm (1972) without recursion.
    pub(crate) fn strong_components(&self) -> (Vec<u32>, usize) {
        const UNSEEN: u32 = u32::MAX;
        let mut component = vec![UNSEEN; self.len()];
        let (mut low, mut count) = (vec![UNSEEN; self.len()], 0);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in 0..self.len() {
            if low[root] == UNSEEN {
                path.push((root, 0, UNSEEN));
            }
            while let Some((vertex, mut next, mut order)) = path.pop() {
                if order == UNSEEN {
                    order = open.len() as u32;
                    low[vertex] = order;
                    open.push(vertex);
                }
                let edges = self.from(vertex);
                while let Some(edge) = edges.get(next).filter(|e| low[e.to as usize] != UNSEEN) {
                    if component[edge.to as usize] == UNSEEN {
                        low[vertex] = low[vertex].min(low[edge.to as usize]);
                    }
                    next += 1;
                }
                if let Some(edge) = edges.get(next) {
                    path.extend([(vertex, next, order), (edge.to as usize, 0, UNSEEN)]);
                } else if low[vertex] == order {
                    open.drain(order as usize..).for_each(|member| component[member] = count);
                    count += 1;
                }
            }
        }
        (component, count as usize)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.edges)
    }
}

pub(crate) fn sort_distinct<T: Ord>(list: &mut Vec<T>) {
    list.sort_unstable();
    list.dedup();
}

/// The entries of a list, which is sorted by `key_of`, that have this key.
pub(crate) fn with_key<T, K: Ord>(list: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    let later = &list[list.partition_point(|entry| key_of(entry) < key)..];
    &later[..later.iter().take_while(|entry| key_of(entry) == key).count()]
}
