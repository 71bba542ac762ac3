//! The command queue.

use std::thread;

use wayworld::ErrorKind::{Invalid, Limit, Stale};
use wayworld::bridge::Source::{Network, Script, Ui};
use wayworld::bridge::*;

use crate::assert_refused;

#[test]
fn commands_are_stamped_by_tick_then_source_then_arrival() {
    let (mut queue, mut stamped) = (CommandQueue::default(), Vec::new());
    for (source, action) in [(Network, 4), (Ui, 1), (Script, 3), (Ui, 2)] {
        queue.sender(source).send(Command::new(action)).unwrap();
    }
    queue.drain(10, &mut stamped);
    queue.drain(11, &mut stamped);
    queue.sender(Ui).send(Command::new(5)).unwrap();
    queue.drain(1 << 40, &mut stamped);
    let parts = |it: &Stamped| (it.tick(), it.sequence(), it.source(), it.command().action());
    assert_eq!(
        Vec::from_iter(stamped.iter().map(parts)),
        [
            (10, 0, Ui, 1),
            (10, 1, Ui, 2),
            (10, 2, Script, 3),
            (10, 3, Network, 4),
            (1 << 40, 4, Ui, 5)
        ]
    );
    let mut shuffled = [3, 1, 4, 0, 2].map(|at| stamped[at]);
    shuffled.sort_by_key(|it: &Stamped| (it.tick(), it.sequence()));
    assert_eq!(shuffled[..], stamped);
}

#[test]
fn the_sequence_goes_on_from_a_save() {
    let (mut queue, mut stamped) = (CommandQueue::default(), Vec::new());
    assert_refused(queue.set_next_sequence(u64::MAX), Limit, "2^63");
    queue.set_next_sequence(1 << 35).unwrap();
    queue.sender(Ui).send(Command::new(1)).unwrap();
    queue.drain(0, &mut stamped);
    assert_eq!((stamped[0].sequence(), queue.next_sequence()), (1 << 35, (1 << 35) + 1));
}

#[test]
fn a_sender_hears_of_a_full_queue_a_bad_number_and_the_end() {
    assert_refused(CommandQueue::new(0), Limit, "not 0");
    assert_refused(CommandQueue::new(usize::MAX), Limit, "1 to 65536");
    let (mut queue, command) = (CommandQueue::new(1).unwrap(), Command::new(1));
    let network = queue.sender(Network);
    for number in [f64::NAN, f64::INFINITY, -1e300] {
        assert_refused(network.send(command.with_payload(number)), Invalid, "payload");
        assert_refused(network.send(command.with_payload([0.0, 0.0, number])), Invalid, "payload");
    }
    network.send(command).unwrap();
    assert_refused(network.send(command), Limit, "full");
    assert_eq!(queue.sender(Ui).send(command), Ok(()));
    queue.drain(0, &mut Vec::new());
    assert_eq!(network.send(command), Ok(()));
    drop(queue);
    assert_refused(network.send(command), Stale, "dropped");
}

#[test]
fn commands_from_many_threads_each_arrive_once_and_in_order() {
    let (mut queue, mut stamped) = (CommandQueue::new(64).unwrap(), Vec::new());
    thread::scope(|scope| {
        for (subject, source) in (0_u64..).zip([Ui, Ui, Network]) {
            let sender = queue.sender(source);
            scope.spawn(move || {
                for action in 0..500 {
                    while sender.send(Command::new(action).with_subject(subject)).is_err() {
                        thread::yield_now();
                    }
                }
            });
        }
        while stamped.len() < 1500 {
            queue.drain(0, &mut stamped);
            thread::yield_now();
        }
    });
    assert!(stamped.iter().map(Stamped::sequence).eq(0..1500));
    for subject in 0..3 {
        let own = stamped.iter().map(Stamped::command).filter(|it| it.subject() == Some(subject));
        assert!(own.map(Command::action).eq(0..500));
    }
}

#[test]
fn commands_are_plain_json() {
    let parse = serde_json::from_str::<Command>;
    assert_eq!(parse(r#"{"action": 12001}"#).unwrap(), Command::new(12001));
    assert!(parse(r#"{"action": 12001, "subjct": 1}"#).is_err());
    let command = parse(r#"{"action": 12003, "subject": 8, "payload": {"vector": [4, 0, -9]}}"#);
    let expected = Command::new(12003).with_subject(8_u64).with_payload([4.0, 0.0, -9.0]);
    assert_eq!(command.unwrap(), expected);

    let (mut queue, mut stamped) = (CommandQueue::default(), Vec::new());
    queue.sender(Script).send(expected).unwrap();
    queue.drain(3, &mut stamped);
    let log = serde_json::to_string(&stamped).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Stamped>>(&log).unwrap(), stamped);
}
