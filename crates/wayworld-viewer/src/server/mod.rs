//! The web server: three files and a WebSocket, on a thread of its own.

mod guard;
mod socket;
mod token;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use axum::Router;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};
use wayworld::{Error, Result};

pub(crate) use self::socket::Connection;
use self::token::Token;
use crate::page;
use crate::settings::ViewerSettings;

const MAX_TABS: usize = 8;
/// The most threads for background jobs, such as reading the level or explaining a missing route.
const BACKGROUND_THREADS: usize = 4;
const MAX_MESSAGE_BYTES: usize = 4096;
const CONTENT_POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; \
                      form-action 'none'; frame-ancestors 'none'";

pub(crate) struct Server {
    address: SocketAddr,
    token: Option<Token>,
    arrivals: mpsc::Receiver<Connection>,
    threads: Handle,
    /// Dropping this ends the thread.
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// What the request handlers share.
struct Site {
    settings: ViewerSettings,
    /// `None` on loopback, where no token is needed.
    token: Option<Token>,
    arrivals: mpsc::SyncSender<Connection>,
    tab_permits: Semaphore,
}

impl Server {
    pub(crate) fn start(settings: &ViewerSettings) -> Result<Self> {
        let listener = TcpListener::bind(settings.address).map_err(|error| {
            Error::from(error).within(format_args!("can't listen on {}", settings.address))
        })?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let token = (!address.ip().is_loopback()).then(Token::generate).transpose()?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(BACKGROUND_THREADS)
            .enable_all()
            .build()?;
        let threads = runtime.handle().clone();
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        // This only lowers latency, so a socket that refuses it is still served.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let ((sender, arrivals), (stop, stopped)) =
            (mpsc::sync_channel(MAX_TABS), oneshot::channel());
        let tab_permits = Semaphore::new(MAX_TABS);
        let routes = routes(Arc::new(Site {
            settings: settings.clone(),
            token: token.clone(),
            arrivals: sender,
            tab_permits,
        }));
        let thread = thread::Builder::new().name("wayworld-viewer".into()).spawn(move || {
            runtime.spawn(async { axum::serve(listener, routes).await });
            // Nothing is ever sent: this returns when the sender is dropped.
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { address, token, arrivals, threads, stop: Some(stop), thread: Some(thread) })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Spare threads for long jobs. Dropping the server waits for those that have begun.
    pub(crate) fn threads(&self) -> &Handle {
        &self.threads
    }

    pub(crate) fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        match &self.token {
            Some(token) => format!("http://{address}/?{}", token.as_parameter()),
            None => format!("http://{address}/"),
        }
    }

    /// The tabs that have connected since the last call.
    pub(crate) fn new_connections(&self) -> impl Iterator<Item = Connection> {
        self.arrivals.try_iter()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            // A panic of the thread has been printed, and must not take the game down too.
            let _ = thread.join();
        }
    }
}

fn routes(site: Arc<Site>) -> Router {
    Router::new()
        .route("/", get(async || file("text/html; charset=utf-8", page::HTML)))
        .route("/viewer.js", get(async || file("text/javascript; charset=utf-8", page::SCRIPT)))
        .route("/viewer.css", get(async || file("text/css; charset=utf-8", page::STYLE)))
        .route("/socket", get(upgrade))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), check_host))
        .with_state(site)
}

fn file(kind: &'static str, text: &'static str) -> Response {
    match page::page_error() {
        None => ([(header::CONTENT_TYPE, kind)], text).into_response(),
        Some(cause) => {
            let text = format!("This build of the viewer has no page: {cause}");
            (StatusCode::SERVICE_UNAVAILABLE, text).into_response()
        }
    }
}

/// A header that is missing or is not text gives "", which every check refuses.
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
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, text)| (name, HeaderValue::from_static(text))));
    response
}

/// Opens a tab's WebSocket. Only this needs the token, since the page's files reveal no world.
async fn upgrade(
    State(site): State<Arc<Site>>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !guard::is_same_origin(text_of(&headers, header::ORIGIN), text_of(&headers, header::HOST)) {
        return (StatusCode::FORBIDDEN, "Only the viewer's own page may connect.").into_response();
    }
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    if site.token.as_ref().is_some_and(|token| !token.is_in(uri.query().unwrap_or(""))) {
        // A page can't read why a handshake failed, but it can read why a socket was closed.
        let reason =
            "the token is missing or wrong; open the whole address that the viewer printed";
        return upgrade.on_upgrade(|socket| socket::refuse(socket, reason));
    }
    upgrade.on_upgrade(async move |socket| match site.tab_permits.try_acquire() {
        Ok(_permit) => socket::run(socket, &site.arrivals).await,
        Err(_) => {
            socket::refuse(socket, &format!("{MAX_TABS} tabs are open already; close one")).await
        }
    })
}
