//! What comes along when a sample is copied from a statement.

use unicode_normalization::UnicodeNormalization;

use super::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    /// Of the section on the input, or, under [`Self::Examples`], of a sample's input.
    Input,
    Output,
    Examples,
    SampleInput,
    SampleOutput,
    /// Of a table with the input in one column and the answer in the other.
    Both,
    Story,
    Constraints,
    Subtasks,
    /// It is of any other section that may follow a sample.
    Other,
}

/// In lower case, with letters only.
const INPUT: &str = "input inputs inputformat inputspecification inputdescription theinput inputdata \
    standardinput stdin 输入 輸入 输入格式 輸入格式 输入描述 入力 入力形式 입력 입력형식 входныеданные исходныеданные \
    输入文件 输入数据 ввод вход форматввода форматвходныхданных \
    indata inndata inntak eingabe invoer entrada entrée wejście";
const OUTPUT: &str = "output outputs outputformat outputspecification outputdescription theoutput \
    outputdata standardoutput stdout 输出 輸出 输出格式 輸出格式 输出描述 出力 出力形式 출력 출력형식 выходныеданные результат \
    输出文件 输出数据 вывод выход форматвывода форматвыходныхданных \
    utdata uddata úttak ausgabe uitvoer salida saída sortie wyjście";
const EXAMPLES: &str = "sample samples example examples sampletests 样例 樣例 範例 示例 输入输出样例 例 入出力例 サンプル \
    예제 예시 пример примеры";
const SAMPLE_INPUT: &str = "примерввода примервходныхданных";
const SAMPLE_OUTPUT: &str =
    "outputforsampleinput outputforthesampleinput примервывода примервыходныхданных";
const STORY: &str = "description problem problemstatement problemdescription statement 题目描述 问题描述 問題文 問題 문제 условие";
const CONSTRAINTS: &str = "constraints constraint limits 数据范围 数据规模与约定 数据范围与约定 制約 制約条件 制限 제한 ограничения";
const SUBTASKS: &str = "scoring subtasks subtask partialscore 子任务 部分点 小課題 서브태스크 подзадачи системаоценки poängsättning stigagjöf";
const OTHER: &str = "note notes hint hints explanation source author tags timelimit cputimelimit memorylimit \
    sampleexplanation 提示 说明 说明提示 样例解释 样例说明 来源 解説 힌트 출처 노트 알고리즘분류 примечание примечания \
    пояснение замечание";
/// The labels of the button beside a sample.
const COPY: [&str; 6] = ["copy", "复制", "コピー", "복사", "скопировать", "копировать"];

fn is_sample_of(part: &str, key: &str) -> bool {
    EXAMPLES.split_whitespace().any(|word| {
        let rest = [key.strip_prefix(word), key.strip_suffix(word)];
        rest.into_iter().flatten().any(|rest| is_among(part, rest))
    })
}

/// The letters of a line, up to a remark in brackets and without a button's label.
fn key_of(line: &str) -> String {
    let plain = line.nfkc().take_while(|&character| character != '(');
    let key: String = plain.filter(|character| character.is_alphabetic()).collect();
    let key = key.to_lowercase();
    COPY.iter().find_map(|label| key.strip_suffix(label)).unwrap_or(&key).to_owned()
}

fn of_key(key: &str) -> Option<Heading> {
    let heading = match key {
        _ if is_among(INPUT, key) => Heading::Input,
        _ if is_among(OUTPUT, key) => Heading::Output,
        _ if is_among(EXAMPLES, key) => Heading::Examples,
        _ if is_among(SAMPLE_INPUT, key) || is_sample_of(INPUT, key) => Heading::SampleInput,
        _ if is_among(SAMPLE_OUTPUT, key) || is_sample_of(OUTPUT, key) => Heading::SampleOutput,
        _ if is_among(STORY, key) => Heading::Story,
        _ if is_among(CONSTRAINTS, key) => Heading::Constraints,
        _ if is_among(SUBTASKS, key) => Heading::Subtasks,
        _ if is_among(OTHER, key) => Heading::Other,
        _ => return None,
    };
    Some(heading)
}

impl Heading {
    /// The usual ones in English, Chinese, Japanese, Korean and Russian. Of some other languages it
    /// knows where the input is described, so that the sentences there count as unread.
    pub fn of(line: &str) -> Option<Self> {
        const MAX_BYTES: usize = 120;
        let key = Some(line).filter(|line| line.len() <= MAX_BYTES).map(key_of)?;
        let is_both = |(at, _): (usize, char)| {
            matches!(of_key(&key[..at]), Some(Self::Input | Self::SampleInput))
                && matches!(of_key(&key[at..]), Some(Self::Output | Self::SampleOutput))
        };
        of_key(&key).or_else(|| key.char_indices().any(is_both).then_some(Self::Both))
    }
}

pub(crate) fn is_copy_button(line: &str) -> bool {
    COPY.contains(&&*line.trim().to_lowercase())
}

pub(crate) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' | '\u{AD}')
}

/// `text` without a first line such as "Sample Output 1" or "Example input:".
pub(crate) fn without_sample_heading(text: &[u8]) -> &[u8] {
    let start = text.trim_ascii_start();
    let Some(end) = memchr::memchr(b'\n', start) else { return text };
    let heading = str::from_utf8(&start[..end]).ok().and_then(Heading::of);
    let is_heading = matches!(heading, Some(Heading::SampleInput | Heading::SampleOutput));
    if is_heading { &start[end + 1..] } else { text }
}

/// Makes no-break spaces plain, unless other characters beyond ASCII show that they may be data.
pub(crate) fn with_plain_spaces(text: &[u8]) -> Vec<u8> {
    let plain = str::from_utf8(text).ok().map(|text| text.replace('\u{A0}', " "));
    plain.filter(|plain| plain.is_ascii()).map_or_else(|| text.to_vec(), String::into_bytes)
}

/// A sample's input as the judge has it: without headings, an answer below it, an indent, a blank
/// line after every line, or characters that cannot be seen.
pub(crate) fn unpasted(text: &str) -> String {
    let text: String = text.chars().filter(|&character| !is_invisible(character)).collect();
    let text = text.replace('\u{A0}', " ");
    let is_lead = |line: &&str| {
        line.is_empty()
            || is_copy_button(line)
            || line.starts_with("```")
            || matches!(
                Heading::of(line),
                Some(Heading::Examples | Heading::Input | Heading::SampleInput)
            )
    };
    let is_end = |line: &&str| {
        line.starts_with("```")
            || matches!(Heading::of(line), Some(Heading::Output | Heading::SampleOutput))
    };
    let mut lines: Vec<&str> =
        text.lines().skip_while(is_lead).take_while(|line| !is_end(line)).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    if lines.len() > 3 && lines.iter().skip(1).step_by(2).all(|line| line.is_empty()) {
        lines = lines.into_iter().step_by(2).collect();
    }
    // Only a number shows that the spaces before it are no cells.
    let first = lines
        .first()
        .filter(|line| line.trim_start().starts_with(|first: char| first.is_ascii_digit()));
    let indent = first.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let is_indented = lines.iter().all(|line| line.is_empty() || line.starts_with(indent));
    let unindented =
        |line: &&str| line.strip_prefix(indent).filter(|_| is_indented).unwrap_or(line).to_owned();
    lines.iter().map(|line| unindented(line) + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_sample_is_the_clean_one() {
        let clean = "2\n\n1 3\n# #\n";
        let pasted = [
            clean,
            "入力例 1\nCopy\n2\n\n1 3\n#\u{A0}#\u{200B}\n出力例 1\n7\n",
            "예제 입력 1 복사\n2\n\n1 3\n# #\n\n",
            "Пример\nВходные данные\n  2\n\n  1 3\n  # #\n",
            "### 样例输入 #1\n```\n2\n\n\n\n1 3\n\n# #\n\n```\n",
        ];
        for text in pasted {
            assert_eq!(unpasted(text), clean, "{text}");
        }
    }
}
