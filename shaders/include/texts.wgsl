// The texts of a batch. A chunk has room for p.texts_per_chunk of them, each a header
// and then its prompt and tokens. The kernel must bind a buffer named texts.

// The rows from first_token to inputs predict the text's tokens, and those before
// checked_end must be recited. at is where the prompt starts in texts.
struct Text { first_token: u32, checked_end: u32, inputs: u32, at: u32 }

fn text_of(chunk: u32, text: u32) -> Text {
    let at = (chunk * p.texts_per_chunk + text) * (p.rows_per_chunk + 4u);
    return Text(texts[at], texts[at + 1u], texts[at + 2u], at + 3u);
}
