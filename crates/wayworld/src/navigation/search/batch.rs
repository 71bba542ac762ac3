//! Many searches at once.

use std::sync::{Mutex, PoisonError};

use super::{Request, Route, Search, View};
use crate::Result;

/// Requests that a thread takes at a time.
const SHARE: usize = 8;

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
}

impl View {
    /// Answers every request, on the threads of rayon's current pool if the `threads` feature is
    /// on. The routes are the same at any number of threads.
    ///
    /// # Errors
    /// That of the first request that has one.
    pub fn find_routes(&self, requests: &[Request], batch: &mut RouteBatch) -> Result<()> {
        batch.len = requests.len();
        batch.routes.resize_with(batch.routes.len().max(batch.len), Route::default);
        batch.searches.resize_with(crate::base::parallel::threads(), Search::default);
        let shares =
            Mutex::new(requests.chunks(SHARE).zip(batch.routes.chunks_mut(SHARE)).enumerate());
        let failure = Mutex::new(None);
        crate::base::parallel::for_each(&mut batch.searches, |search| {
            let take = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
            while let Some((share, (requests, routes))) = take() {
                for (at, (request, route)) in (share * SHARE..).zip(requests.iter().zip(routes)) {
                    let Err(error) = self.find_route(request, search, route) else { continue };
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
