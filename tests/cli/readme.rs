//! Runs the README's `console` examples. A line that ends in `…` stands for any that starts so.

use super::{Folder, ROOT};

#[test]
fn the_readmes_examples_print_what_it_says() {
    needs!("c++");
    let home = Folder::new();
    home.copy("corpus").copy("examples");
    let readme = std::fs::read_to_string(format!("{ROOT}/README.md")).unwrap();
    let blocks = readme.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<&str> =
        blocks.flat_map(|block| block.split("\n$ mazebench ").skip(1)).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        let ran = home.run(command);
        assert!(ran.status < 2, "{command}: {}", ran.stderr);
        let mut printed = ran.stdout.lines();
        for line in expected.lines() {
            let matches = |printed: &str| {
                line.strip_suffix('…').map_or(printed == line, |start| printed.starts_with(start))
            };
            assert!(
                line == "…" || printed.any(matches),
                "{command} did not print {line:?}:\n{}",
                ran.stdout
            );
        }
    }
}
