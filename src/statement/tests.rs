use super::*;

fn read(text: &str) -> Statement {
    Statement::read(text, Markup::Plain).unwrap()
}

fn spelled(statement: &Statement) -> String {
    let all: Vec<String> =
        statement.bounds.iter().map(|bound| bound.spelled(&str::to_owned)).collect();
    all.join("; ")
}

#[test]
fn bounds_are_read_in_every_typography() {
    let cases = [
        ("1 ≤ H, W ≤ 10³.", "1 <= H; 1 <= W; H <= 1000; W <= 1000"),
        (r"($2 \le n \le 2 \cdot 10^{5}$)", "2 <= n; n <= 200000"),
        ("so 1<=k<=min(n,m) holds", "1 <= k; k <= min(n,m)"),
        ("H×W ≤ 10^6", "H*W <= 1000000"),
        ("0 < 𝑟 < 1\u{2009}000, 1≤𝑐≤1,000", "1 <= r; r <= 999; 1 <= c; c <= 1000"),
        ("1≤n≤10 \n5\n \n1≤x \ni\n\u{200B}\n ≤n", "1 <= n; n <= 100000; 1 <= x_i; x_i <= n"),
        ("1 ≤ N ≤ 105", "1 <= N; N <= 105"),
        ("- 1 ≤ n ≤ 5\n- -3 ≤ k ≤ 1.5×10^3", "1 <= n; n <= 5; -3 <= k; k <= 1500"),
        ("For 30%, n ≤ 5 and k ≤ n.\nFor all, n ≤ 20.", "n <= 20"),
        (
            r"1 \leq |S| \leq 2n, \sum nm \le 1e6, m \ge 2",
            "1 <= S; S <= 2*n; sum(n*m) <= 1000000; 2 <= m",
        ),
        ("1 ≤ k ≤ n / 2", "1 <= k"),
    ];
    for (text, bounds) in cases {
        assert_eq!(spelled(&read(text)), bounds, "{text}");
    }
}

#[test]
fn limits_are_read_with_their_units() {
    let cases = [
        ("Time Limit: 4000/1500 MS (Java/Others) Memory Limit: 65536/32768 K", 1500, 32),
        ("시간 제한\t메모리 제한\t제출\n2 초\t512 MB\t41", 2000, 512),
        ("Ограничение времени: 0,5 секунды\nОграничение памяти: 64 МБ", 500, 64),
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
    let statement = read("Sample Input\n1\nSample Output\n2\nHe goes down twice and then waits.\n");
    assert_eq!(statement.examples[0].answer, None);
}
