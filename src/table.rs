//! Aligned columns, of text that cannot steer the terminal.

use console::{Alignment, measure_text_width, pad_str};
use pyrite_scenario::printable;

/// The rows, with two spaces between columns. An empty cell is a dash, so that none is skipped.
pub fn aligned(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let cell = |text: &String| if text.is_empty() { "-".to_owned() } else { printable(text) };
    let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.iter().map(cell).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_text_width(cell).max(*width);
        }
    }
    let mut text = String::new();
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
        for (cell, width) in cells.iter().zip(&widths) {
            text += &pad_str(cell, width + 2, Alignment::Left, None);
        }
        text += last;
        text.push('\n');
    }
    text
}
