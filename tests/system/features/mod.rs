//! What hosts and their resources can ask for, on a real API server with the simulator.

mod attachments;
mod bad_input;
mod go_operator;
mod images;
mod power;
mod preparing;
mod removal;
mod schemes;
mod servicing;
mod take_over;
mod traffic;
