//! A browser, with its downloads and dialogs.

use std::path::PathBuf;

use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;

use crate::{
    failure::{Failure, Result},
    io::dropped,
};

// These are in `web/page.js`.
#[wasm_bindgen(js_namespace = page)]
extern "C" {
    pub fn canvas() -> HtmlCanvasElement;
    pub fn address() -> String;
    #[wasm_bindgen(js_name = setAddress)]
    pub fn set_address(text: &str);
    fn download(name: &str, bytes: &[u8]);
    pub fn drawn();
    fn fail(message: &str);
    #[wasm_bindgen(js_name = chooseFiles)]
    pub fn choose_files();
    /// The name of the next file that was dropped or chosen, whose bytes `take_bytes` then gives.
    #[wasm_bindgen(js_name = nextFile)]
    fn next_file() -> Option<String>;
    #[wasm_bindgen(js_name = takeBytes)]
    fn take_bytes() -> Vec<u8>;
    #[wasm_bindgen(js_name = takePasted)]
    pub fn take_pasted() -> Option<String>;
    pub fn copy(text: &str);
    /// Whether the browser should ask before it leaves the page.
    #[wasm_bindgen(js_name = setUnsaved)]
    pub fn set_unsaved(unsaved: bool);
    /// Asks for a line of text in a dialog, which brings up a touch screen's keyboard.
    pub fn ask(label: &str, text: &str) -> Option<String>;
}

/// Keeps the files that have come since the last call, and returns their paths.
pub fn take_files() -> Vec<PathBuf> {
    std::iter::from_fn(|| Some(dropped::keep(&next_file()?, take_bytes()))).collect()
}

/// A page that has closed has nowhere to say anything.
pub fn tell(_: &str) {}

/// Downloads `stem.extension`.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let name = format!("{stem}.{extension}");
    download(&name, bytes);
    Ok(name.into())
}

pub fn show_failure(failure: &Failure) {
    fail(&failure.to_string());
}
