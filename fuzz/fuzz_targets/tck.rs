#![no_main]

use tazo_frontend::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tazo_fuzz::model(Format::TChecker, bytes));
