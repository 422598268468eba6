//! Every command in the manual, those that need LLVM's tools among them. It fails without those.

#[path = "suite/transcripts.rs"]
mod transcripts;

#[test]
fn the_manual_shows_what_its_commands_print() {
    transcripts::assert_pages_are_true(true);
}
