//! The source's shape: who may import whom.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use syn::visit::Visit;

/// Each layer, and all that it may import of the others. `antumbra` is the library.
const LAYERS: [(&str, &str); 13] = [
    ("outline", ""),
    ("shadow", "outline"),
    ("lib", "outline shadow"),
    ("failure", "antumbra"),
    ("sky", "antumbra"),
    ("frame", "antumbra sky"),
    ("io", "antumbra failure sky frame"),
    ("scene", "antumbra failure sky frame io"),
    ("render", "antumbra failure sky frame"),
    ("bench", "antumbra failure sky frame scene render"),
    ("app", "antumbra failure sky frame io scene render bench"),
    ("cli", "antumbra failure sky frame io scene render bench app"),
    ("main", "app cli"),
];

/// Crates that only some folders may name.
const CRATES: [(&str, &str); 5] = [
    (
        "wgpu",
        "shadow/paint/atlas shadow/paint/compute shadow/paint/tracer shadow/paint/group shadow/shadows shadow/shadow_table render bench app cli/info",
    ),
    ("hecs", "scene app cli"),
    ("egui", "app"),
    ("winit", "app/window app/launch app/home"),
    ("clap", "bench app/still cli"),
];

/// What one file names, outside its tests.
#[derive(Default)]
struct Names {
    paths: Vec<Vec<String>>,
}

impl Names {
    fn add_use(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => self.add_use([path, vec![step.ident.to_string()]].concat(), &step.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.paths.push(path);
            }
            syn::UseTree::Glob(_) => self.paths.push(path),
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(module) if module.ident == "tests" => return,
            syn::Item::Use(import) => self.add_use(Vec::new(), &import.tree),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

/// Each module's text, by a path such as `render/post`.
fn sources(folder: &Path, found: &mut BTreeMap<String, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.with_extension("").to_str().unwrap().replace('\\', "/");
        if path.is_dir() && !name.ends_with("tests") {
            sources(&path, found);
        } else if !name.ends_with("tests") {
            found.insert(name["src/".len()..].trim_end_matches("/mod").into(), std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The module that a path leads into, if it is one of ours.
fn resolve(from: &str, path: &[String], modules: &BTreeMap<String, String>) -> Option<String> {
    let mut at: Vec<&str> = from.split('/').filter(|&part| part != "lib" && part != "main").collect();
    for step in path {
        match step.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&[&at[..], &[step]].concat().join("/")) => at.push(step),
            _ => break,
        }
    }
    // What the crate's root hands out is everything.
    Some(if at.is_empty() { "lib".into() } else { at.join("/") })
        .filter(|to| to != from && !(from == "main" && to == "lib"))
}

fn faults(modules: &BTreeMap<String, String>) -> Vec<String> {
    let layer = |module: &str| module.split('/').next().unwrap().to_owned();
    let (mut faults, mut imports) = (Vec::new(), BTreeMap::<&str, BTreeSet<String>>::new());
    for (module, text) in modules {
        let mut names = Names::default();
        names.visit_file(&syn::parse_file(text).unwrap());
        let allowed =
            LAYERS.iter().find(|own| own.0 == layer(module)).unwrap_or_else(|| panic!("{module} is in no layer")).1;
        for path in &names.paths {
            let within = |folder: &str| format!("{module}/").starts_with(&format!("{folder}/"));
            if CRATES.iter().any(|(name, users)| path[0] == *name && !users.split(' ').any(within)) {
                faults.push(format!("{module} may not use {}", path[0]));
            }
            let Some(to) = resolve(module, path, modules).or((path[0] == "antumbra").then(|| "antumbra".into())) else {
                continue;
            };
            if layer(&to) != layer(module) && !allowed.split(' ').any(|name| name == layer(&to)) {
                faults.push(format!("{module} may not import {to}"));
            }
            imports.entry(module).or_default().insert(to);
        }
    }
    // Whatever is left after taking away the files that import nothing, and those that nothing imports, is a circle.
    while let Some(&end) = imports.iter().find_map(|(from, to)| {
        (!to.iter().any(|to| imports.contains_key(&**to)) || !imports.values().any(|others| others.contains(*from)))
            .then_some(from)
    }) {
        imports.remove(end);
    }
    faults.extend((!imports.is_empty()).then(|| format!("a circle: {:?}", imports.keys())));
    faults
}

#[test]
fn imports_flow_one_way() {
    let mut modules = BTreeMap::new();
    sources(Path::new("src"), &mut modules);
    assert_eq!(faults(&modules), [""; 0]);
    for (module, line, fault) in [
        ("render/post", "use crate::scene::world::Scene;", "render/post may not import scene/world"),
        ("app/clock", "fn f() { crate::cli::run(); }", "app/clock may not import cli"),
        ("scene/view", "type Colour = egui::Color32;", "scene/view may not use egui"),
        ("render/gpu", "use super::pipeline_spec::DEPTH;", r#"a circle: ["render/gpu", "render/pipeline_spec""#),
    ] {
        let mut broken = modules.clone();
        *broken.get_mut(module).unwrap() += line;
        assert!(faults(&broken).iter().any(|found| found.starts_with(fault)), "{fault}: {:?}", faults(&broken));
    }
}
