//! Answers many route requests in parallel.

use std::sync::{Mutex, PoisonError};

use super::driver::Search;
use super::request::Request;
use super::route::Route;
use super::view::View;
use crate::Result;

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
}

/// See [`View::find_routes`].
pub(super) fn find_routes(view: &View, requests: &[Request], batch: &mut RouteBatch) -> Result<()> {
    batch.len = requests.len();
    batch.routes.resize_with(batch.routes.len().max(batch.len), Route::default);
    batch.searches.resize_with(crate::base::parallel::threads(), Search::default);
    let chunks = Mutex::new(requests.chunks(CHUNK).zip(batch.routes.chunks_mut(CHUNK)).enumerate());
    let failure = Mutex::new(None);
    crate::base::parallel::for_each(&mut batch.searches, |search| {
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
