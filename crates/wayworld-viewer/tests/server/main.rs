//! The viewer's server, through its socket.

mod causes;
mod drawing;
mod game;
mod guards;
