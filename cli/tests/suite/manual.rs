#[test]
fn the_manual_shows_what_its_commands_print() {
    crate::transcripts::assert_pages_are_true(false);
}
