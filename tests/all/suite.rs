//! The built-in benchmark.

use crate::program::*;

#[test]
fn the_suite_is_one_markdown_table_under_the_adapters_name() {
    let text = Folder::new().text("bench --suite --size 96x54 --frames 1");
    let (title, table) = text.split_once("\n\n").unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('|').map(str::trim).collect()).collect();
    assert!(title.split_once(", 1 frames").is_some_and(|(adapter, _)| !adapter.is_empty()), "{title}");
    assert!(rows.len() == 18 && rows.iter().all(|row| row.len() == rows[0].len()), "{table}");
    assert!(rows[2..].iter().all(|row| row[2] == "96×54" && row[3].parse::<f64>().unwrap() > 0.0), "{table}");
}
