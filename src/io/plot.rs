//! Curves over time, as SVG.

use std::fmt::Write;

use crate::sky::time::{self, DAY};

/// The plot's width in pixels. Each keeps only its least and greatest value, so a long run needs no more memory.
const COLUMNS: usize = 900;
const LEFT: f64 = 64.0;
const TOP: f64 = 84.0;
const GAP: f64 = 40.0;
/// The seconds between marks of time that read well, up to a day.
const MARKS: [f64; 15] =
    [1.0, 2.0, 5.0, 15.0, 30.0, 60.0, 120.0, 300.0, 900.0, 1800.0, 3600.0, 7200.0, 10_800.0, 21_600.0, 43_200.0];

pub struct Curve {
    pub label: &'static str,
    pub colour: &'static str,
    pub height: f64,
    /// For each column, the times and values of its least and its greatest.
    columns: Vec<Option<[(f64, f64); 2]>>,
}

impl Curve {
    pub fn new(label: &'static str, colour: &'static str, height: f64) -> Self {
        Self { label, colour, height, columns: vec![None; COLUMNS + 1] }
    }

    /// Adds a value at a share of the plot's time.
    pub fn add(&mut self, share: f64, value: f64) {
        let [least, most] =
            self.columns[((share * COLUMNS as f64) as usize).min(COLUMNS)].get_or_insert([(share, value); 2]);
        *least = if value < least.1 { (share, value) } else { *least };
        *most = if value >= most.1 { (share, value) } else { *most };
    }

    fn draw(&self, svg: &mut String, top: f64) -> std::fmt::Result {
        let in_order = |&[a, b]: &[(f64, f64); 2]| if a.0 <= b.0 { [a, b] } else { [b, a] };
        let points: Vec<(f64, f64)> = self.columns.iter().flatten().flat_map(in_order).collect();
        let most =
            Some(points.iter().map(|point| point.1).fold(0.0, f64::max)).filter(|&most| most > 1e-9).unwrap_or(1.0);
        let (step, bottom, right) = (round_up(most * 45.0 / self.height), top + self.height, LEFT + COLUMNS as f64);
        let marks = (most / step - 1e-6).ceil();
        let y = |value: f64| -> f64 { bottom - self.height * value / (marks * step) };
        for value in (0..=marks as u32).map(|mark| f64::from(mark) * step) {
            writeln!(svg, r##"<path d="M{LEFT} {:.1}H{right}" stroke="#ddd"/>"##, y(value))?;
            writeln!(
                svg,
                r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
                LEFT - 8.0,
                y(value) + 4.0,
                value as f32
            )?;
        }
        let line: Vec<String> = points
            .iter()
            .map(|&(share, value)| format!("{:.1},{:.1}", LEFT + share * COLUMNS as f64, y(value)))
            .collect();
        let (line, Self { label, colour, .. }) = (line.join(" "), self);
        writeln!(svg, r#"<polygon points="{LEFT},{bottom} {line} {right},{bottom}" fill="{colour}" opacity="0.15"/>"#)?;
        writeln!(
            svg,
            r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="1.4" stroke-linejoin="round"/>"#
        )?;
        writeln!(svg, r#"<text x="{LEFT}" y="{}" fill="{colour}" font-weight="bold">{label}</text>"#, top - 9.0)
    }
}

/// The least of 1, 2 or 5 times a power of ten that is as large.
fn round_up(least: f64) -> f64 {
    let power = 10.0_f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least).unwrap_or(10.0) * power
}

fn escaped(text: &str) -> String {
    let allowed = text.chars().filter(|mark| !mark.is_control() && !matches!(mark, '\u{fffe}' | '\u{ffff}'));
    allowed.collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn draw_times(svg: &mut String, [from, to]: [f64; 2], bottom: f64) -> std::fmt::Result {
    let least = (to - from) / 9.0;
    let step = MARKS.into_iter().find(|&step| step >= least).unwrap_or_else(|| DAY * round_up((least / DAY).max(1.0)));
    // The clock counts from noon.
    let first = ((from + DAY / 2.0) / step).ceil() * step - DAY / 2.0;
    for mark in (0..).map(|count| first + f64::from(count) * step).take_while(|&mark| mark <= to) {
        let (x, civil) = (LEFT + COLUMNS as f64 * (mark - from) / (to - from).max(1e-9), time::civil(mark));
        let is_midnight = civil.time() == jiff::civil::Time::midnight();
        let words = civil.strftime(if is_midnight {
            "%Y-%m-%d"
        } else if step < 60.0 {
            "%H:%M:%S"
        } else {
            "%H:%M"
        });
        writeln!(svg, r##"<path d="M{x:.1} {bottom}v6" stroke="#555"/>"##)?;
        writeln!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{words}</text>"#, bottom + 22.0)?;
    }
    Ok(())
}

/// The curves, one under another.
pub fn plot(title: &str, subtitle: &str, times: [f64; 2], curves: &[Curve]) -> Result<String, std::fmt::Error> {
    let (width, height) =
        (LEFT + COLUMNS as f64 + 44.0, TOP + curves.iter().map(|curve| curve.height + GAP).sum::<f64>());
    let mut svg = String::new();
    let style = r##"font-family="sans-serif" font-size="13" fill="#333""##;
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" {style}>"#
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(svg, r#"<text x="{LEFT}" y="28" font-size="17">{}</text>"#, escaped(title))?;
    writeln!(svg, r#"<text x="{LEFT}" y="49">{}</text>"#, escaped(subtitle))?;
    let mut top = TOP;
    for curve in curves {
        curve.draw(&mut svg, top)?;
        top += curve.height + GAP;
    }
    draw_times(&mut svg, times, top - GAP)?;
    Ok(svg + "</svg>\n")
}
