//! Latitude, longitude and perhaps a height: signed or with letters, decimal or in degrees, minutes and seconds.

use crate::sky::local::Site;

const ADVICE: &str =
    "write latitude and longitude as two numbers with decimal points, like 32.78,-96.80 or 32°47'N 96°48'W";
/// In metres: from the deepest sea floor to past the geostationary orbit.
const HEIGHTS: std::ops::RangeInclusive<f64> = -12_000.0..=1e8;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// With whether it has a sign, and whether it has a fraction.
    Number(f64, bool, bool),
    /// After a number: it is of degrees (0), of minutes (1) or of seconds (2).
    Unit(usize),
    Colon,
    Metres,
    Side(char),
    Comma,
}

/// In `48,85 2,35` the commas are decimal: the text parts in two elsewhere, and each part has one between digits.
fn has_decimal_commas(text: &str) -> bool {
    let between = text
        .as_bytes()
        .windows(3)
        .filter(|three| three[1] == b',' && three[0].is_ascii_digit() && three[2].is_ascii_digit());
    let parted = text.trim().contains(|c: char| c.is_whitespace() || c == ';');
    !text.contains('.') && between.count() == 2 && parted && !text.trim().ends_with('m')
}

/// `None` if it holds a word that coordinates do not.
fn tokens(text: &str) -> Option<Vec<Token>> {
    let text =
        text.to_lowercase().replace(['−', '–'], "-").replace(['′', '’', '´', '‘'], "'").replace(['″', '”', '“'], "\"");
    let text = text.replace("''", "\"").replace(['º', '˚'], "°").replace(['(', ')', '[', ']'], " ");
    let (decimal_commas, mut rest, mut tokens) = (has_decimal_commas(&text), text.trim(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let in_number = |(at, c): &(usize, char)| -> bool {
            let decimal = *c == ',' && decimal_commas && rest[at + 1..].starts_with(|c: char| c.is_ascii_digit());
            c.is_ascii_digit() || *c == '.' || (decimal && *at > 0) || (*at == 0 && "+-".contains(*c))
        };
        let number = rest.char_indices().take_while(in_number).count();
        let word = rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len());
        // After `42m`, as in 40d42m45sN, an `s` is for seconds.
        let lettered =
            matches!(tokens[..], [.., Token::Unit(1), Token::Number(..)]) && text.contains('d') && first == 's';
        let length = if lettered { 1 } else { number.max(word).max(first.len_utf8()) };
        let (piece, after_degrees) = (&rest[..length], matches!(tokens[..], [.., Token::Unit(0), Token::Number(..)]));
        tokens.push(match piece {
            _ if number > 0 => Token::Number(
                piece.replace(',', ".").parse().ok()?,
                piece.starts_with(['+', '-']),
                piece.contains(['.', ',']),
            ),
            "°" | "d" | "deg" => Token::Unit(0),
            "m" if after_degrees && text.contains('d') => Token::Unit(1),
            "'" => Token::Unit(1),
            "s" if lettered => Token::Unit(2),
            "\"" => Token::Unit(2),
            ":" => Token::Colon,
            "m" => Token::Metres,
            "n" | "north" | "s" | "south" | "e" | "east" | "w" | "west" => Token::Side(first),
            "," | ";" | "/" => Token::Comma,
            _ => return None,
        });
        rest = rest[length..].trim_start();
    }
    Some(tokens)
}

/// One coordinate, or the height.
#[derive(Default)]
struct Coordinate {
    parts: Vec<f64>,
    side: Option<char>,
    /// Whether more may follow, and whether an unmarked number is then its next part.
    closed: bool,
    continues: bool,
}

impl Coordinate {
    fn value(&self) -> Result<f64, String> {
        let (&first, rest) = self.parts.split_first().ok_or(ADVICE)?;
        if rest.iter().any(|&part| part >= 60.0) {
            return Err("minutes and seconds must be below 60".into());
        }
        let size = self.parts.iter().rev().fold(0.0, |below, part| part.abs() + below / 60.0);
        match self.side {
            Some('s' | 'w') if !first.is_sign_negative() => Ok(-size),
            Some(_) if first.is_sign_negative() => Err("give a minus sign or a letter for the side, not both".into()),
            _ => Ok(size.copysign(first)),
        }
    }
}

fn figures(tokens: &[Token]) -> Vec<Coordinate> {
    let (leading, sided) =
        (matches!(tokens[0], Token::Side(_)), tokens.iter().any(|token| matches!(token, Token::Side(_))));
    // In `36 31.783, -6 17.562`, the comma parts degrees and minutes from degrees and minutes.
    let parted = matches!(tokens, [Token::Number(..), Token::Number(..), ..]) && tokens.contains(&Token::Comma);
    let mut figures: Vec<Coordinate> = Vec::new();
    for (place, &token) in tokens.iter().enumerate() {
        let mark = tokens.get(place + 1).copied();
        match (token, figures.last_mut()) {
            (Token::Number(value, signed, fraction), last) => {
                let joins = |last: &&mut Coordinate| -> bool {
                    let goes_on = match mark {
                        Some(Token::Unit(unit)) => unit == last.parts.len(),
                        _ => last.continues && mark != Some(Token::Metres),
                    };
                    last.parts.is_empty() || (!last.closed && !signed && goes_on)
                };
                if last.filter(joins).is_none() {
                    figures.push(Coordinate::default());
                }
                let Some(figure) = figures.last_mut() else { continue };
                figure.parts.push(value);
                figure.closed = fraction || figure.parts.len() == 3;
                figure.continues = sided || parted || mark == Some(Token::Colon);
            }
            (Token::Side(side), Some(last)) if !leading && last.side.is_none() => {
                (last.side, last.closed) = (Some(side), true)
            }
            (Token::Side(side), _) => figures.push(Coordinate { side: Some(side), ..Coordinate::default() }),
            (Token::Comma | Token::Metres, Some(last)) => last.closed = true,
            _ => {}
        }
    }
    figures
}

fn site(tokens: &[Token]) -> Result<Site, String> {
    let mut figures = figures(tokens);
    if !(2..=3).contains(&figures.len())
        || figures.get(2).is_some_and(|height| height.side.is_some() || height.parts.len() > 1)
    {
        return Err(ADVICE.into());
    }
    let is_longitude = |figure: &Coordinate| -> Option<bool> { figure.side.map(|side| "ew".contains(side)) };
    match (is_longitude(&figures[0]), is_longitude(&figures[1])) {
        (Some(first), Some(second)) if first == second => {
            return Err("give one latitude (N or S) and one longitude (E or W)".into());
        }
        (Some(true), _) | (_, Some(false)) => figures.swap(0, 1),
        _ => {}
    }
    let (latitude, longitude, metres) =
        (figures[0].value()?, figures[1].value()?, figures.get(2).map_or(Ok(0.0), Coordinate::value)?);
    if latitude.abs() > 90.0 {
        Err(format!("the latitude, which comes first, must be from -90 to 90, not {latitude}"))
    } else if !(-180.0..=360.0).contains(&longitude) {
        Err(format!("the longitude must be from -180 to 360, not {longitude}"))
    } else if !HEIGHTS.contains(&metres) {
        Err(format!("the third number is the height in metres, from {} to {}", HEIGHTS.start(), HEIGHTS.end()))
    } else {
        Ok(Site { latitude, longitude, height: metres / 1e3 })
    }
}

/// The coordinates within a `geo:` link or a map's address, or the first of several forms between slashes.
fn pasted(text: &str) -> &str {
    if let Some((_, rest)) = text.split_once('@') {
        return rest.match_indices([',', '/']).nth(1).map_or(rest, |(end, _)| &rest[..end]);
    }
    let linked = text.trim().strip_prefix("geo:").and_then(|rest| rest.split([';', '?']).next());
    let first = text.split('/').next().filter(|first| first.matches('°').count() == 2);
    linked.or(first).unwrap_or(text).trim_matches(['\u{feff}', ' '])
}

/// `None` if the text is not meant as coordinates.
pub fn read(text: &str) -> Option<Result<Site, String>> {
    let text = pasted(text);
    let (digits, letters) =
        (text.matches(|c: char| c.is_ascii_digit()).count(), text.matches(char::is_alphabetic).count());
    match tokens(text).filter(|_| digits > 0) {
        Some(tokens) => Some(site(&tokens)),
        None => (digits > letters).then(|| Err(ADVICE.into())),
    }
}
