//! Keeps only the latest frames of a recursion in private memory, which a GPU reserves for every invocation that it can hold.
//! The few invocations that go deeper than this *window* borrow a *slot* in one buffer, the *backing store*, for their older frames.
//!
//! ```text
//! int xs[1024], ys[1024];               int window[384 * 2];
//! y = ys[depth];              =>        y = window[depth % 384 * 2 + 1];
//! ```
//!
//! This follows the lowering of pointers, so that the frames hold plain numbers, and the backing store is no object that a pointer
//! may reach.
//!
//! | File | Job |
//! |---|---|
//! | `recursion` | Finds the loop that a cycle of calls has become |
//! | `arrays` | Finds a recursion's arrays, and sends each access to the window or to the backing store |
//! | `head` | Has the recursion's loop slide the window |
//! | `window` | Lays the frames out, and copies one to the backing store or back |
//! | `backing` | Lays the buffer out, and claims and releases its slots |

mod arrays;
mod backing;
mod head;

mod recursion;
mod window;

use backing::Section;
use recursion::Recursion;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};
use window::Window;

/// What the windows of one kernel take in all: 3 KiB.
const PRIVATE_WORDS: u64 = 768;
/// A return reads its caller's frame.
const FEWEST_FRAMES: u64 = 2;

pub fn keep_latest(module: &mut Typed, Context { requests, .. }: &mut Context) -> Result<()> {
    let mut recursions = Vec::from_iter(module.bodies().filter_map(|(id, _)| Recursion::find(module, id)));
    if recursions.is_empty() || requests.kernels.is_empty() {
        return Ok(());
    }
    // One that holds a slot must never wait for another invocation, which may itself be waiting for a slot.
    let graph = module.call_graph();
    let meets = |inst: &Inst| matches!(inst.op, Op::Native(Native { kind: NativeKind::Meeting, .. }));
    let meeting = graph.reaching(module, meets);
    recursions.retain(|recursion| !meeting.contains(recursion.function));

    let mut peer_counts = vec![1; recursions.len()];
    for kernel in module.kernels() {
        let reached = entity_set(graph.reached_from(&[kernel]));
        let positions = Vec::from_iter((0..recursions.len()).filter(|&it| reached.contains(recursions[it].function)));
        for &position in &positions {
            peer_counts[position] = peer_counts[position].max(positions.len() as u64);
        }
    }
    let section_words = backing::WORDS / recursions.len().max(1) as u64;
    let mut buffer = None;
    for ((recursion, peer_count), position) in recursions.iter().zip(peer_counts).zip(0..) {
        let arrays = arrays::find(module, recursion);
        let frame_words: u64 = arrays.iter().map(|array| array.frame_words()).sum();
        let Some(fitting) = (PRIVATE_WORDS / peer_count).checked_div(frame_words) else { continue };
        let frames = fitting.max(FEWEST_FRAMES);
        if frames >= recursion.most_frames {
            continue;
        }
        // The window slides before the call that is too deep is found to be so.
        let slot_words = (recursion.most_frames + 1 - frames) * frame_words;
        let Some(slots) = backing::slots_in(section_words, slot_words) else { continue };
        let buffer = *buffer.get_or_insert_with(|| backing::declare(module, requests));
        let section = Section::new(module, buffer, position * section_words, slots);
        let window = Window::new(module, frames, frame_words, section);
        arrays::move_to(module, &arrays, recursion, window)?;
        head::slide(&mut Builder::new(module, recursion.function), recursion, window);
    }
    Ok(())
}
