//! Hashes three words on the best Vulkan device.

use spv_infer::run::{Argument, Device, Error, Launch, Module};

const WORDS: [&str; 3] = ["apple", "lemon", "mango"];

fn main() -> Result<(), Error> {
    let module = Module::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/kernel.spv")))?;
    let device = Device::open(&[&module])?;
    let kernel = device.load(&module)?.kernel("hash")?;
    let hashes = device.buffer(&[0u64; WORDS.len()])?;
    let records = device.buffer(WORDS.concat().as_bytes())?;
    let arguments = [Argument::buffer(&hashes), Argument::buffer(&records), Argument::value(5u32)];
    // SAFETY: each work item has a hash, and a word of five bytes.
    unsafe { kernel.launch(&Launch::new([WORDS.len()]), &arguments) }?;
    for (word, hash) in WORDS.iter().zip(hashes.read::<u64>()?) {
        println!("{word} {hash:016x}");
    }
    Ok(())
}
