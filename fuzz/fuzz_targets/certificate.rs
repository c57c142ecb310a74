#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tazo_fuzz::certificate(bytes));
