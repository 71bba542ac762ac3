//! Answers many route requests in parallel.

use std::sync::{Mutex, PoisonError};

use super::driver::Search;
use super::request::Request;
use super::route::Route;
use super::view::View;
use crate::Result;
use crate::base::parallel;

/// How many requests a thread takes at a time.
const CHUNK: usize = 8;

/// The memory for [`View::find_routes`], and the routes that it found.
#[derive(Debug, Default)]
pub struct RouteBatch {
    /// One for each thread.
    searches: Vec<Search>,
    routes: Vec<Route>,
    len: usize,
}

impl RouteBatch {
    /// One route for each request of the last call, in order.
    pub fn routes(&self) -> &[Route] {
        &self.routes[..self.len]
    }

    pub(super) fn fill(&mut self, view: &View, requests: &[Request]) -> Result<()> {
        self.len = requests.len();
        self.routes.resize_with(self.routes.len().max(self.len), Route::default);
        self.searches.resize_with(parallel::threads(), Search::default);
        let chunks = requests.chunks(CHUNK).zip(self.routes.chunks_mut(CHUNK));
        let (chunks, failure) = (Mutex::new(chunks.enumerate()), Mutex::new(None));
        parallel::for_each(&mut self.searches, |search| {
            let take = || chunks.lock().unwrap_or_else(PoisonError::into_inner).next();
            while let Some((chunk, (requests, routes))) = take() {
                for (at, (request, route)) in (chunk * CHUNK..).zip(requests.iter().zip(routes)) {
                    let Err(error) = view.find_route(request, search, route) else { continue };
                    let mut first = failure.lock().unwrap_or_else(PoisonError::into_inner);
                    if first.as_ref().is_none_or(|&(earlier, _)| at < earlier) {
                        *first = Some((at, error));
                    }
                }
            }
        });
        let failure = failure.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(()), |(at, error)| Err(error.within(format_args!("request {at}"))))
    }
}
