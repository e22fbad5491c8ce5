use avro_core::Payload;
use bytes::Bytes;

use super::deframer::{Deframer, Frame, FramingError, MAX_EMPTIES};
use super::outbox::{Outbox, Part};
use crate::Dialect;

fn deframe<'a>(
    dialect: Dialect,
    limit: usize,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> Result<Vec<Frame>, FramingError> {
    let (mut deframer, mut frames) = (Deframer::new(dialect, limit), Vec::new());
    for mut piece in pieces {
        while let Some(frame) = deframer.next(&mut piece)? {
            frames.push(frame);
        }
        assert!(piece.is_empty());
    }
    Ok(frames)
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

/// Frames as other peers do: cut into buffers at random, with empty ones where the dialect allows them.
fn frame_at_random(rng: &mut fastrand::Rng, dialect: Dialect, frame: &Frame) -> Vec<u8> {
    let (mut rest, mut buffers) = (&frame.message[..], Vec::new());
    while !rest.is_empty() {
        let shortest = usize::from(!dialect.has_ids());
        buffers.push(rest.split_off(..rng.usize(shortest..=rest.len())).unwrap());
    }
    let body = buffers.iter().flat_map(|buffer| [numbers(&[buffer.len() as u32]), buffer.to_vec()].concat()).collect();
    if dialect.has_ids() { [numbers(&[frame.id, buffers.len() as u32]), body] } else { [body, numbers(&[0])] }.concat()
}

#[test]
fn frames_survive_a_split_at_every_byte() {
    let mut rng = fastrand::Rng::with_seed(3);
    for dialect in [Dialect::Netty, Dialect::Socket].repeat(30) {
        let frames: Vec<Frame> = (0..4)
            .map(|_| Frame {
                id: if dialect.has_ids() { rng.u32(..) } else { 0 },
                message: (0..rng.usize(..40)).map(|_| rng.u8(..3)).collect(),
            })
            .collect();
        let stream: Vec<u8> = frames.iter().flat_map(|frame| frame_at_random(&mut rng, dialect, frame)).collect();
        for split in 0..=stream.len() {
            assert_eq!(deframe(dialect, 40, [&stream[..split], &stream[split..]]).unwrap(), frames);
        }
        assert_eq!(deframe(dialect, 40, stream.chunks(1)).unwrap(), frames);
    }
}

#[test]
fn the_outbox_yields_its_messages_however_little_each_write_takes() {
    let mut rng = fastrand::Rng::with_seed(4);
    for dialect in [Dialect::Netty, Dialect::Socket] {
        let (mut outbox, mut sent, mut stream) = (Outbox::default(), Vec::new(), Vec::new());
        while sent.len() < 60 || !outbox.is_empty() {
            if sent.len() < 60 {
                let chunk = |_| Bytes::from(vec![rng.u8(..); rng.choice([0, 5, 4096, 200_000]).unwrap()]);
                let payload: Payload = (0..3).map(chunk).collect();
                outbox.push(dialect, 0, &[Part::Slice(b"head"), Part::Slice(b""), Part::Payload(&payload)]);
                sent.push(Frame { id: 0, message: [&b"head"[..], &payload.into_bytes()].concat().into() });
            }
            let mut slices = [std::io::IoSlice::new(&[]); 3];
            let used = outbox.slices(&mut slices);
            let offered = slices[..used].iter().map(|slice| &**slice).collect::<Vec<_>>().concat();
            let written = rng.usize(1..=offered.len());
            stream.extend_from_slice(&offered[..written]);
            outbox.advance(written);
        }
        assert!(deframe(dialect, 1 << 20, stream.chunks(50_000)).unwrap() == sent);
    }
}

#[test]
fn a_message_may_have_the_largest_size_and_no_more() {
    let message =
        |size: u32| [numbers(&[7, 2, 60]), vec![0; 60], numbers(&[size - 60]), vec![0; size as usize - 60]].concat();
    assert_eq!(deframe(Dialect::Netty, 100, [&message(100)[..]]).unwrap().len(), 1);
    assert_eq!(deframe(Dialect::Netty, 100, [&message(101)[..]]), Err(FramingError::TooLarge(100)));
}

#[test]
fn empty_claims_are_refused_or_cost_nothing() {
    let refusal = |stream: Vec<u8>| deframe(Dialect::Netty, 64 << 20, [&stream[..]]).err();
    assert_eq!(refusal(numbers(&[1, u32::MAX])), Some(FramingError::TooManyBuffers(u32::MAX)));
    let empties = |count: u32| [numbers(&[1, count]), vec![0; 4 * count as usize]].concat();
    assert_eq!(refusal(empties(MAX_EMPTIES)), None);
    assert_eq!(refusal(empties(MAX_EMPTIES + 1)), Some(FramingError::EndlessEmpties));

    let mut deframer = Deframer::new(Dialect::Socket, 64 << 20);
    assert_eq!(deframer.next(&mut &[numbers(&[64 << 20]), vec![1; 10]].concat()[..]), Ok(None));
    assert!(deframer.memory_size() <= 40);
}
