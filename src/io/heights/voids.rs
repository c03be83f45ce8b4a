//! Fills a map's voids smoothly from the ground around them.

/// At each level of the pyramid, which starts from the coarser one's answer.
const SWEEPS: usize = 8;

/// `values` go row by row, and wrap from east to west. At least one is not NaN.
pub fn fill(values: &mut [f32], columns: usize) {
    let rows = values.len() / columns;
    if values.len() == 1 || !values.iter().any(|value| value.is_nan()) {
        return;
    }
    let coarse_columns = columns.div_ceil(2);
    let mean_of_block = |index: usize| -> f32 {
        let (left, top) = (index % coarse_columns * 2, index / coarse_columns * 2);
        let block = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[x, y]| values[(top + y).min(rows - 1) * columns + (left + x).min(columns - 1)]);
        let known = block.iter().filter(|value| !value.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    };
    let mut coarse: Vec<f32> = (0..coarse_columns * rows.div_ceil(2)).map(mean_of_block).collect();
    fill(&mut coarse, coarse_columns);

    let is_void: Vec<bool> = values.iter().map(|value| value.is_nan()).collect();
    let voids = || (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).filter(|&(x, y)| is_void[y * columns + x]);
    for (x, y) in voids() {
        values[y * columns + x] = coarse[y / 2 * coarse_columns + x / 2];
    }
    for (x, y) in (0..SWEEPS).flat_map(|_| voids()) {
        let [west, east] = [x.checked_sub(1).unwrap_or(columns - 1), if x + 1 < columns { x + 1 } else { 0 }];
        let around = [(west, y), (east, y), (x, y.saturating_sub(1)), (x, (y + 1).min(rows - 1))];
        values[y * columns + x] = around.iter().map(|&(x, y)| values[y * columns + x]).sum::<f32>() / 4.0;
    }
}
