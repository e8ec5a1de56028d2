//! The smallest case is valid, so only a count can show that it stands in for many others.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::*;
use crate::described::Description;
use crate::text::Name;

const BLOCKS: u64 = 150;

/// For each kind of block, how many of its cases could not be built, and how many there were.
fn fallbacks(description: &str) -> [(&'static str, usize, usize); 4] {
    let (spec, smallest) = Description::parse(description, Path::new("")).unwrap().input.unwrap();
    let most_cases = if spec.framing().holds_many() { 10 } else { 1 };
    let options = Options { seed: 1, max_cells: Some(10_000), ..Options::default() };
    let cases = Cases::new(&Arc::new(spec), "test", &smallest, most_cases, &options).unwrap();
    let mut counts = ["small", "medium", "large", "crowded"].map(|kind| (kind, 0, 0));
    for index in 0..cases.block(BLOCKS).start {
        let slot = cases.schedule.slot(index);
        let (_, failed, all) = &mut counts[match slot.kind {
            Kind::Small => 0,
            Kind::Medium => 1,
            Kind::Large(_) => 2,
            Kind::Crowded => 3,
        }];
        let built = cases.built(&mut Rng::new(1, "test", index), slot, 0, None);
        *failed += usize::from(built.is_none());
        *all += 1;
    }
    counts
}

#[test]
fn the_smallest_case_stands_in_for_at_most_one_in_a_hundred() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    let files = ["problems", "descriptions"].map(|name| fs::read_dir(data.join(name)).unwrap());
    let mut paths: Vec<_> = files.into_iter().flatten().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert!(paths.len() >= 16);
    paths.par_iter().for_each(|path| {
        let counts = fallbacks(&fs::read_to_string(path).unwrap());
        println!("{} {counts:?}", path.shown());
        let is_rare = counts.iter().all(|(_, failed, all)| 100 * failed <= *all);
        assert!(is_rare, "{}: {counts:?}", path.shown());
    });
}

/// Gives the rows of the first of the strongest cases whose recipe is wanted.
fn strongest_rows(seed: u64, is_wanted: fn(&CaseParameters) -> bool) -> Vec<String> {
    let text = "input = 'grid 40 50'\nfloor = '.'\nwall = '#'\nsymbols = { A = 1, x = '0..' }";
    let (spec, _) = Description::parse(text, Path::new("")).unwrap().input.unwrap();
    let mut recipes = CaseParameters::strongest().into_iter().map(|(recipe, _)| recipe);
    let (recipe, mut rng) = (recipes.find(is_wanted).unwrap(), Rng::new(seed, "test", 0));
    let case = build(&spec, &mut rng, recipe, Size::new(40, 50), u64::MAX).ok().unwrap();
    let mut written = Vec::new();
    crate::described::write::write_case(&spec, &case, &mut written);
    String::from_utf8(written).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn the_strongest_cases_have_a_block_of_symbols_and_a_snake_full_of_them_on_every_seed() {
    for seed in 0..8 {
        let block = strongest_rows(seed, |recipe| recipe.symbols == recipe::Amount::Block);
        assert!(block[..4].concat().matches('x').count() >= 187, "{block:#?}");
        let snake = strongest_rows(seed, |recipe| recipe.keeps_route).concat();
        assert_eq!([".", "#"].map(|symbol| snake.matches(symbol).count() / 100), [0, 9]);
    }
}
