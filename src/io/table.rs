//! A table as programs and spreadsheets save it: with commas, semicolons or tabs, and perhaps a title above it.

/// The heading is looked for in so many lines.
const MOST_TITLE_LINES: usize = 100;

/// A line, counted from 1, and what is wrong there.
pub type Fault = (usize, String);

/// A finite number. A lone comma is its decimal mark.
pub fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().replacen(',', ".", 1).replace('−', "-").parse::<f64>().ok();
    number.filter(|number| number.abs() < 1e20).ok_or_else(|| format!("{text:?} is not a number like -1234.5"))
}

pub struct Table<'a> {
    /// In lower case.
    names: Vec<String>,
    pub heading_line: usize,
    reader: csv::Reader<&'a [u8]>,
    text: &'a str,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes())
}

impl<'a> Table<'a> {
    /// Its heading is the first line that has a column of this name, in any letter case, among others.
    pub fn find(text: &'a str, column: &str) -> Option<Self> {
        let mut rest = text;
        for (line, written) in text.split_inclusive('\n').take(MOST_TITLE_LINES).enumerate() {
            rest = &rest[written.len()..];
            for delimiter in *b",;\t" {
                let cells = reader(written.trim_start_matches('#'), delimiter).into_records().flatten().next();
                let names: Vec<String> =
                    cells.iter().flatten().map(|name| name.replace(' ', "_").to_lowercase()).collect();
                if names.len() > 1 && names.iter().any(|name| name == column) {
                    return Some(Self { names, heading_line: line + 1, reader: reader(rest, delimiter), text: rest });
                }
            }
        }
        None
    }

    pub fn column(&self, name: &str) -> Result<Option<usize>, Fault> {
        let mut places = (0..self.names.len()).filter(|&place| self.names[place] == name);
        match (places.next(), places.next()) {
            (_, Some(_)) => Err((self.heading_line, format!("two columns are named {name}"))),
            (place, None) => Ok(place),
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each row that holds anything and is no comment, with its line.
    pub fn rows(self) -> impl Iterator<Item = Result<(usize, csv::StringRecord), Fault>> {
        let Self { names, heading_line, reader, text } = self;
        // The reader's own count of lines stops short of empty ones.
        let (mut line, mut counted) = (heading_line + 1, 0);
        reader.into_records().flatten().filter_map(move |row| {
            let from = row.position()?.byte() as usize;
            let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
            (line, counted) = (line + text[counted..start].matches('\n').count(), start);
            if row.iter().all(str::is_empty) || row[0].starts_with('#') {
                return None;
            }
            let is_long = row.iter().skip(names.len()).any(|cell| !cell.is_empty());
            let fault = || (line, format!("this row has {} cells, and the heading {}", row.len(), names.len()));
            Some(if is_long { Err(fault()) } else { Ok((line, row)) })
        })
    }
}
