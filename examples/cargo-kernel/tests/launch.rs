use std::hash::Hasher;
use std::process::Command;

#[test]
#[allow(deprecated, reason = "the standard library's SipHash-2-4 is a second implementation")]
fn the_device_gives_the_hosts_hashes() {
    let mut expected = String::new();
    for word in ["apple", "lemon", "mango"] {
        let mut hasher = std::hash::SipHasher::new();
        hasher.write(word.as_bytes());
        expected += &format!("{word} {:016x}\n", hasher.finish());
    }
    let output = spv_infer_tests::device::run_validated(Command::new(env!("CARGO_BIN_EXE_cargo-kernel"))).unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{output:?}");
}
