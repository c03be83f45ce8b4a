//! A browser, with its downloads and dialogs.

use std::path::PathBuf;

use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;

use crate::failure::{Failure, Result};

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
    /// Asks for a line of text in a dialog, which brings up a touch screen's keyboard.
    pub fn ask(label: &str, text: &str) -> Option<String>;
}

/// Downloads `stem.extension`.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let name = format!("{stem}.{extension}");
    download(&name, bytes);
    Ok(name.into())
}

pub fn show_failure(failure: &Failure) {
    fail(&failure.to_string());
}
