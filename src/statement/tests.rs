use super::*;

fn read(text: &str) -> Statement {
    Statement::read(text, Markup::Plain).unwrap()
}

fn on_input(text: &str) -> Statement {
    read(&format!("Input\n{text}\n"))
}

fn facts(statement: &Statement) -> impl Iterator<Item = &Fact> {
    statement.sentences.iter().flat_map(|sentence| &sentence.facts)
}

fn spelled(statement: &Statement) -> String {
    let asides = statement.sentences.iter().flat_map(|sentence| &sentence.asides);
    let bounds = facts(statement).chain(asides).filter_map(Fact::bound);
    let mut all: Vec<String> = bounds.map(|bound| bound.spelled(&str::to_owned)).collect();
    all.sort();
    all.dedup();
    all.join("; ")
}

fn is_unread(statement: &Statement) -> bool {
    statement.sentences.iter().any(|sentence| sentence.says_more)
}

#[track_caller]
fn assert_bounds(cases: &[(&str, &str)]) {
    for (text, bounds) in cases {
        let statement = on_input(text);
        assert_eq!(spelled(&statement), *bounds, "{text}");
        assert!(!is_unread(&statement), "{text}");
    }
}

#[test]
fn bounds_are_read_in_every_typography() {
    assert_bounds(&[
        ("1 ≤ H, W ≤ 10³.", "1 <= H; 1 <= W; H <= 1000; W <= 1000"),
        (r"($2 \le n \le 2 \cdot 10^{5}$)", "2 <= n; n <= 200000"),
        ("so 1<=k<=min(n,m) holds", "1 <= k; k <= min(n,m)"),
        (r"$k \le \max\lbrace n, m\rbrace$", "k <= max(n,m)"),
        ("H×W ≤ 10^6", "H*W <= 1000000"),
        ("0 < 𝑟 < 2\u{2009}500, 1≤𝑐≤1,000", "1 <= c; 1 <= r; c <= 1000; r <= 2499"),
        ("1≤n≤10 \n5\n \n1≤x \ni\n\u{200B}\n ≤n", "1 <= n; 1 <= x_i; n <= 100000; x_i <= n"),
        ("- 1 ≤ n ≤ 5\n- -3 ≤ k ≤ 1.5×10^3", "-3 <= k; 1 <= n; k <= 1500; n <= 5"),
        ("1 ≤ k ≤ n ≤ 9", "1 <= k; 1 <= n; k <= n; n <= 9"),
        (r"$0 \le A_{i,j} \le 9$ $(1 \le i \le H)$", "0 <= A_ij; A_ij <= 9"),
        ("nn and mm (1≤n,m≤201≤n,m≤20)", "1 <= m; 1 <= n; m <= 20; n <= 20"),
        (r"(1≤n≤1051 \le n \le 10^5)", "1 <= n; n <= 100000"),
        (
            r"1 \leq |S| \leq 2n, \sum n \le 1e6, m \ge 2",
            "1 <= S; 2 <= m; S <= 2*n; sum(n) <= 1000000",
        ),
    ]);
}

#[test]
fn bounds_are_read_in_words() {
    let both = "2 <= H; 2 <= W; H <= 70; W <= 70";
    assert_bounds(&[
        ("H and W are integers between 2 and 70 (inclusive).", both),
        ("H and W are at least 2 and don't exceed 70.", both),
        ("H, W は 2 以上 70 以下の整数。", both),
        ("2 以上 70 以下の整数 H と W が与えられる。", both),
        ("H와 W는 2보다 크거나 같고, 70보다 작거나 같은 정수이다.", both),
        ("The absolute value of K is at most 5.", "-5 <= K; K <= 5"),
        ("1≤n≤91≤n≤9, and kk is at most 2020.", "1 <= n; k <= 20; n <= 9"),
        ("Даны числа H и W от 2 до 70.", both),
        ("输入两个正整数 H 和 W，均不超过 70。", "1 <= H; 1 <= W; H <= 70; W <= 70"),
        (
            "It is guaranteed that the sum of n * m over all cases doesn't exceed 10^4.",
            "sum(n*m) <= 10000",
        ),
    ]);
    let cases = on_input("There are at most 30 test cases.");
    assert!(facts(&cases).eq([&Fact::Range { of: Subject::Cases, is_upper: true, number: 30 }]));
}

#[test]
fn a_bound_for_a_subtask_or_another_version_gives_way() {
    let pages = [
        ("Input\nFor 30%, n ≤ 5 and k ≤ n.\nFor all, n ≤ 20.", "n <= 20"),
        ("Hint\n对于 30% 的数据，n ≤ 5。\n对于 60% 的数据，n ≤ 9。", "n <= 9"),
        ("In the hard version n ≤ 100.\nInput\nThe first line has n (n ≤ 10).", "n <= 10"),
    ];
    for (text, bounds) in pages {
        assert_eq!(spelled(&read(text)), bounds, "{text}");
    }
}

#[test]
fn counts_and_places_are_read_in_words() {
    let count = |symbols: &str, least: usize, most: Option<usize>| Fact::Count {
        symbols: symbols.chars().map(String::from).collect(),
        least,
        most,
    };
    let cases = [
        (
            "There is exactly one A, and any number of M.",
            vec![count("A", 1, Some(1)), count("M", 0, None)],
        ),
        ("'s' and 't' each appear exactly once.", vec![count("st", 1, Some(1))]),
        ("The map has at least one \".\".", vec![count(".", 1, None)]),
        ("`P` はちょうど 2 個存在する。", vec![count("P", 2, Some(2))]),
        ("K는 지도에 하나만 주어진다.", vec![count("K", 1, Some(1))]),
        ("It is guaranteed that the cells on the border are walls.", vec![Fact::Border]),
        ("It is guaranteed that the starting cell is free.", vec![Fact::OnFloor]),
        (r"$(a, b) \neq (c, d)$", vec![Fact::Distinct]),
    ];
    for (text, wanted) in cases {
        let statement = on_input(text);
        assert!(facts(&statement).eq(&wanted) && !is_unread(&statement), "{text}: {statement:?}");
    }
}

#[test]
fn a_sentence_that_may_restrict_the_input_is_unread() {
    let pages = [
        "Input\nNo two ponds touch each other.",
        "Input\nThe cells of the top row are '.'.",
        "Input\nThe last cell is not a pond.",
        "Input\nEach row has at least one '#'.",
        "Input\nThe lines hold a matrix with $a_{i,j} = a_{j,i}$.",
        "Input\nThe first line has an odd integer n.",
        "Input\nThe first line has k (1 ≤ k ≤ n / 2).",
        "Input\nIt is guaranteed that there is exactly one S and that the map looks like a fish.",
        "Input\nIt is guaranteed that every pond is round for 1 ≤ i ≤ n.",
        "Input\nThe ponds were dug by a tidy farmer.",
        "Constraints\nThe ponds are round.",
        "制約\n池は長方形である。",
        "It is guaranteed that a way out exists.\nInput\nThe first line has n.",
        "Output\nA pond will not have more than 9 cells.",
        "Output\n答案保证有解。",
    ];
    for text in pages {
        assert!(is_unread(&read(text)), "{text}");
    }
    let layout = "Input\nEach of the next n lines has exactly m characters, '.' or '#'. Rows are numbered from 1 to n.\n\
        Constraints\nAll values are integers.\nS_i is a string of length W consisting of `.` and `#`.\n\
        Output\nPrint at most one line.";
    assert!(!is_unread(&read(layout)), "{:?}", read(layout).sentences);
}

#[test]
fn names_come_in_the_order_of_the_input() {
    let pages = [
        ("It has W columns and H rows. The first line has H and W.", "H W"),
        ("H W\nP_i P_j\nA_{1,1} ... A_{1,W}\nConstraints\nH ≤ 9", "H W Pi Pj A_ij"),
        ("The first line has n and m (nm ≤ 9), so you can't miss it.", "n m"),
    ];
    for (text, names) in pages {
        assert_eq!(on_input(text).names.join(" "), names, "{text}");
    }
}

#[test]
fn nesting_costs_nothing_and_endless_prose_is_refused() {
    let deep = "<div>".repeat(100_000) + "<h2>Sample Input</h2><pre>1</pre>";
    assert_eq!(Statement::read(&deep, Markup::Html).unwrap().examples[0].input, "1\n");
    let error = Statement::read(&"So it goes on. ".repeat(10_000), Markup::Plain).unwrap_err();
    assert!(error.to_string().contains("128 KiB"), "{error}");
}

#[test]
fn limits_are_read_with_their_units() {
    let cases = [
        ("Time Limit: 4000/1500 MS (Java/Others) Memory Limit: 65536/32768 K", 1500, 32),
        ("시간 제한\t메모리 제한\t제출\n2 초\t512 MB\t41", 2000, 512),
        ("Ограничение времени: 0,5 секунды\nОграничение памяти: 64 МБ", 500, 64),
        ("Time limit: 1 500 ms\nMemory limit: 1 024 MB", 1500, 1024),
        ("时间限制 500ms ~ 3.00s 内存限制 128MB", 3000, 128),
        ("时间限制：3.00s　内存限制：1.00GB", 3000, 1024),
    ];
    for (text, milliseconds, mebibytes) in cases {
        let statement = read(text);
        assert_eq!(statement.time_limit, Some(Duration::from_millis(milliseconds)), "{text}");
        assert_eq!(statement.memory_limit, Some(mebibytes << 20), "{text}");
    }
}

#[test]
fn any_answer_is_not_any_case() {
    assert!(read("If there are ties, print any of them.").allows_several_answers);
    assert!(!read("If there are multiple answers, print the smallest.").allows_several_answers);
    assert!(!read("You may print YES in any case.").allows_several_answers);
    assert_eq!(read("with an absolute error of at most $10^{-6}$").tolerance, Some(1e-6));
}

#[test]
fn a_page_gives_the_same_in_each_markup() {
    let pages = [
        (
            Markup::Plain,
            "Input\nn and m (m ≤ 10^2), then \"x\".\nOutput\nExample\nInput\nCopy\n1 3\n# #\nOutput\n4\n\nIt is the only way out.\n",
        ),
        (
            Markup::Markdown,
            "## Input\n\n$n$ and $m$ ($m \\le 10^2$)\n\n## Sample Input 1\n\n```\n1 3\n# #\n```\n\n## Sample Output 1\n\n```\n4\n```\n",
        ),
        (
            Markup::Markdown,
            "## Input\n\n$n$ and $m$ (~~$m \\le 9$~~ $m \\le 100$)\n\n```input1\n1 3\n# #\n\n```\n\n```output1\n4\n```\n",
        ),
        (
            Markup::Html,
            "<h2>Input</h2><p>n, m: m &le; 100</p><h3>Samples</h3><table><tr><th>input</th><th>output</th></tr><tr><td><pre>1 3\n# #</pre></td><td><pre>4</pre></td></tr></table><p>Written by the jury.</p>",
        ),
        (
            Markup::Html,
            "<script>0 <= n</script><h2>Input</h2><p><i>n</i>, <i>m</i>: m &le; 10<sup>2</sup></p><h2>Sample Input</h2><pre><div>1 3</div><div># #</div></pre><h2>Sample Output</h2><pre>4</pre>",
        ),
    ];
    for (markup, text) in pages {
        let statement = Statement::read(text, markup).unwrap();
        let example = Example { input: "1 3\n# #\n".to_owned(), answer: Some("4\n".to_owned()) };
        assert_eq!(statement.examples, [example], "{markup:?}");
        assert_eq!(statement.names, ["n", "m"], "{markup:?}");
        assert_eq!(spelled(&statement), "m <= 100", "{markup:?}");
    }
}

#[test]
fn a_sample_that_runs_into_its_answer_is_not_divided_by_a_guess() {
    let statement = read("Sample Input 1\tSample Output 1\n1 2\n..\n5\n");
    assert!(statement.has_undivided_example && statement.examples.is_empty());
    let statement =
        read("Output\nPrint a single integer.\nSample Input 1\tSample Output 1\n1 2\n..\n5\n");
    assert_eq!(
        statement.examples,
        [Example { input: "1 2\n..\n".to_owned(), answer: Some("5\n".to_owned()) }]
    );
    let statement = read("Sample Input\n1\nSample Output\n2\nHe goes down twice and then waits.\n");
    assert_eq!(statement.examples[0].answer, None);
    let statement = read("Sample Input\n1\nSample Output\n2\nExplanation: he goes down twice.\n");
    assert_eq!(statement.examples[0].answer.as_deref(), Some("2\n"));
    let statement = read("Sample Input\n1\n\nThis one is easy to solve.\nint main() {}\n");
    assert_eq!(statement.examples, [Example { input: "1\n".to_owned(), answer: None }]);
}

#[test]
fn tex_is_read_without_its_comments_and_pictures() {
    let kattis = r"\problemname{Pond}\illustration{.3}{pond}{It is guaranteed that {this} is art}
\begin{Input}
The first line has $n$ and
$m$ ($1 \leq n, m \leq 40$). % It is guaranteed that this is a draft.
Each character is `\verb+%+', ``\texttt{\#}'' or {\tt .}.
\end{Input}
\section*{Sample Input}
\begin{verbatim}
1 2
%.
\end{verbatim}
";
    let polygon = r"\begin{problem}{Pond}{standard input}{standard output}{1 second}{256 megabytes}
\InputFile
The first line has $n$ and $m$ ($1 \le n, m \le 40$)~--- the size.
Each character is <<\t{\%}>>, <<\t{\#}>> or <<\t{.}>>.
\OutputFile
\Example
\begin{example}\exmp{1 1}{0}\end{example}
";
    for (tex, examples) in [(kattis, 1), (polygon, 0)] {
        let statement = Statement::read(tex, Markup::Tex).unwrap();
        assert_eq!(spelled(&statement), "1 <= m; 1 <= n; m <= 40; n <= 40");
        let symbols = Fact::Symbols(["%", "#", "."].map(String::from).into());
        assert!(statement.sentences[1].asides == [symbols], "{statement:?}");
        assert!(!is_unread(&statement) && statement.examples.len() == examples, "{statement:?}");
    }
}
