//! A loopback web server for a `MemoryStore`, which misbehaves on request.
//!
//! Include it with `#[path = "common/server.rs"] mod server;`.

#![allow(dead_code, unreachable_pub, reason = "each test crate uses its own part")]

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use wayworld::store::{MemoryStore, Store};

/// How one request is answered.
#[derive(Clone, Debug)]
pub enum Reply {
    /// The file, or 404.
    Whole,
    /// The same after a wait.
    Slow(Duration),
    /// The body a byte at a time, with this wait before each.
    Trickle(Duration),
    /// The connection closes without a word.
    Drop,
    /// The connection closes after half of the promised body.
    Truncate,
    /// One bit in the middle of the body is wrong.
    FlipBit,
    /// No length is given: the body ends with the connection.
    Unsized,
    /// This status, with no body.
    Status(u16),
    /// This status and header line, with no body.
    StatusWith(u16, String),
    /// These bytes in place of the file, with this `Content-Encoding`.
    Encoded(&'static str, Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The last part of the path.
    pub file: String,
    /// The request line and headers.
    pub head: String,
}

type Policy = Box<dyn FnMut(&str) -> Reply + Send>;

struct Shared {
    store: MemoryStore,
    policy: Mutex<Policy>,
    requests: Mutex<Vec<Request>>,
    is_stopping: Mutex<bool>,
    stopped: Condvar,
}

/// Stops when dropped.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(store: MemoryStore) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let shared = Arc::new(Shared {
            store,
            policy: Mutex::new(Box::new(|_| Reply::Whole)),
            requests: Mutex::default(),
            is_stopping: Mutex::new(false),
            stopped: Condvar::new(),
        });
        let served = Arc::clone(&shared);
        let thread = thread::spawn(move || served.listen(&listener));
        Self { address, shared, thread: Some(thread) }
    }

    /// The folder that holds the store's files.
    pub fn url(&self) -> String {
        format!("http://{}/world", self.address)
    }

    /// Picks each reply from now on, given the file's name.
    pub fn reply_with(&self, policy: impl FnMut(&str) -> Reply + Send + 'static) {
        *self.shared.policy.lock().unwrap() = Box::new(policy);
    }

    /// Gives these replies in turn, and whole ones after them.
    pub fn script(&self, replies: impl Into<Vec<Reply>>) {
        let mut replies = replies.into().into_iter();
        self.reply_with(move |_| replies.next().unwrap_or(Reply::Whole));
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        *self.shared.is_stopping.lock().unwrap() = true;
        self.shared.stopped.notify_all();
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn listen(&self, listener: &TcpListener) {
        thread::scope(|scope| {
            for stream in listener.incoming().flatten() {
                if *self.is_stopping.lock().unwrap() {
                    break;
                }
                // A client that hangs up is no fault of the server's.
                scope.spawn(move || drop(self.answer(&stream)));
            }
        });
    }

    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        stream.set_nodelay(true)?;
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head)? > "\r\n".len() {}
        let target = head.split([' ', '?']).nth(1).unwrap_or("");
        let file = target.rsplit('/').next().unwrap_or("").to_owned();
        let reply = self.policy.lock().unwrap()(&file);
        let (mut status, mut body) = match self.store.read(&file, u64::MAX) {
            Ok(body) if target.ends_with(&format!("/world/{file}")) => (200, body),
            _ => (404, Vec::new()),
        };
        self.requests.lock().unwrap().push(Request { file, head });

        let mut headers = format!("Content-Length: {}\r\n", body.len());
        let middle = body.len() / 2;
        match &reply {
            Reply::Whole | Reply::Trickle(_) => {}
            Reply::Slow(wait) => self.pause(*wait),
            Reply::Drop => return Ok(()),
            Reply::Truncate => body.truncate(middle),
            Reply::FlipBit => body.iter_mut().skip(middle).take(1).for_each(|byte| *byte ^= 4),
            Reply::Unsized => headers.clear(),
            Reply::Encoded(coding, bytes) => {
                body.clone_from(bytes);
                headers = format!("Content-Length: {}\r\n", body.len());
                headers += &format!("Content-Encoding: {coding}\r\n");
            }
            Reply::Status(code) | Reply::StatusWith(code, _) => {
                (status, body, headers) = (*code, Vec::new(), "Content-Length: 0\r\n".into());
            }
        }
        if let Reply::StatusWith(_, line) = &reply {
            headers += &format!("{line}\r\n");
        }
        let head = format!("HTTP/1.1 {status} Reply\r\nConnection: close\r\n{headers}\r\n");
        stream.write_all(head.as_bytes())?;
        let Reply::Trickle(wait) = reply else { return stream.write_all(&body) };
        body.into_iter().try_for_each(|byte| {
            self.pause(wait);
            stream.write_all(&[byte])
        })
    }

    /// Sleeps, unless the server stops.
    fn pause(&self, wait: Duration) {
        let is_stopping = self.is_stopping.lock().unwrap();
        drop(self.stopped.wait_timeout_while(is_stopping, wait, |is_stopping| !*is_stopping));
    }
}
