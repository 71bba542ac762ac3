//! The web server: three files and a WebSocket, on a thread of its own.

mod guard;
mod socket;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use axum::Router;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::sync::{Semaphore, oneshot};
use wayworld::{Error, Result};

pub(crate) use self::socket::Link;
use crate::ViewerSettings;

const MAX_TABS: usize = 8;
const MAX_MESSAGE_BYTES: usize = 4096;
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; \
                      form-action 'none'; frame-ancestors 'none'";

macro_rules! built {
    ($name:literal, $kind:literal) => {
        get(async || {
            let text = include_str!(concat!(env!("OUT_DIR"), "/web/dist/", $name));
            file(concat!($kind, "; charset=utf-8"), text)
        })
    };
}

pub(crate) struct Server {
    address: SocketAddr,
    arrivals: mpsc::Receiver<Link>,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Site {
    settings: ViewerSettings,
    arrivals: mpsc::SyncSender<Link>,
    seats: Semaphore,
}

impl Server {
    pub(crate) fn start(settings: &ViewerSettings) -> Result<Self> {
        let listener = TcpListener::bind(settings.address).map_err(|error| {
            Error::from(error).within(format_args!("can't listen on {}", settings.address))
        })?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let ((sender, arrivals), (stop, stopped)) =
            (mpsc::sync_channel(MAX_TABS), oneshot::channel());
        let seats = Semaphore::new(MAX_TABS);
        let routes = routes(Arc::new(Site { settings: settings.clone(), arrivals: sender, seats }));
        let thread = thread::Builder::new().name("wayworld-viewer".into()).spawn(move || {
            runtime.spawn(async { axum::serve(listener, routes).await });
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { address, arrivals, running: Some((stop, thread)) })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// The tabs that have connected since the last call.
    pub(crate) fn arrivals(&self) -> impl Iterator<Item = Link> {
        self.arrivals.try_iter()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn routes(site: Arc<Site>) -> Router {
    Router::new()
        .route("/", built!("index.html", "text/html"))
        .route("/viewer.js", built!("viewer.js", "text/javascript"))
        .route("/viewer.css", built!("viewer.css", "text/css"))
        .route("/socket", get(upgrade))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), check_host))
        .with_state(site)
}

fn file(kind: &'static str, text: &'static str) -> Response {
    match crate::page_error() {
        None => ([(header::CONTENT_TYPE, kind)], text).into_response(),
        Some(cause) => {
            let text = format!("This build of the viewer has no page: {cause}");
            (StatusCode::SERVICE_UNAVAILABLE, text).into_response()
        }
    }
}

fn text_of(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

async fn check_host(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let ViewerSettings { address, hosts, .. } = &site.settings;
    if !guard::is_our_host(text_of(request.headers(), header::HOST), address.ip(), hosts) {
        let advice = "The viewer does not answer under this name. Use its numeric address, or \
                      allow the name: `wayworld view --allow-host NAME`.";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let mut response = next.run(request).await;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, text)| (name, HeaderValue::from_static(text))));
    response
}

async fn upgrade(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !guard::is_same_origin(text_of(&headers, header::ORIGIN), text_of(&headers, header::HOST)) {
        return (StatusCode::FORBIDDEN, "Only the viewer's own page may connect.").into_response();
    }
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async move |socket| match site.seats.try_acquire() {
        Ok(_seat) => socket::run(socket, &site.arrivals).await,
        Err(_) => {
            socket::refuse(socket, &format!("{MAX_TABS} tabs are open already; close one")).await
        }
    })
}
