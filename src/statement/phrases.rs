//! The phrases of each language, as tables of patterns: English, Japanese, Chinese, Korean and Russian.
//!
//! In a pattern, `{S}` is a quoted symbol, `{C}` a count in figures or in words, and `{X}` a number or
//! a short formula. A space also matches none, and Latin letters match in either case.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

const PLACEHOLDERS: [(&str, &str); 4] = [
    (" ", " ?"),
    ("{S}", r"[\x{E000}-\x{E07F}]"),
    (
        "{C}",
        r"(?:\d+|one\b|once\b|a single\b|two\b|twice\b|three\b|four\b|ひと|一|二|两|하나|한|두|세|од(?:ин|на|ну|но|ного)|дв[ае])",
    ),
    (
        "{X}",
        r"(?:-?\d+(?:[, ]\d{3}\b)*(?:\.\d+)?(?:[e^]\d+)?(?: ?\* ?10\^\d+)?|\b[a-z](?: ?\* ?[a-z])?\b|one\b|two\b)",
    ),
];

pub(super) const NUMBER_WORDS: [(&str, usize); 4] = [
    ("one,once,a single,ひと,一,하나,한,один,одна,одну,одно,одного", 1),
    ("two,twice,二,两,두,два,две", 2),
    ("three,세", 3),
    ("four", 4),
];

/// Some ways to say one thing.
pub(super) struct Phrases {
    patterns: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

impl Phrases {
    const fn new(patterns: &'static [&'static str]) -> Self {
        Self { patterns, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let filled = |pattern: String, (name, text): &(&str, &str)| pattern.replace(name, text);
            regex(&format!("(?i){}", PLACEHOLDERS.iter().fold(self.patterns.join("|"), filled)))
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }
}

/// Gives what the groups of a match have caught, whichever pattern it was of.
pub(super) fn caught<'a>(found: &Captures<'a>) -> Vec<&'a str> {
    found.iter().skip(1).flatten().map(|group| group.as_str()).collect()
}

macro_rules! phrases {
    ($($(#[$comment:meta])* $name:ident = [$($pattern:literal),+ $(,)?];)+) => {
        $($(#[$comment])* pub(super) static $name: Phrases = Phrases::new(&[$($pattern),+]);)+
    };
}

// What kind of sentence it is.
phrases! {
    /// A sentence with one of these is about the input, wherever it stands.
    PROMISE = [
        r"\bguarante(?:ed|es? that)|\b(?:may|can) (?:safely )?assume|\bassume that the input|uniquely determined",
        r"there (?:is|will) always|there always|always (?:exists|be possible|possible)|\ball (?:the )?tests\b",
        r"\bwill (?:not|never) (?:\w+ ){0,2}(?:more|less|fewer|exceed)\b|\bwill (?:always (?:be|have|contain)|be at (?:least|most))",
        "保証|仮定してよい|入力として与えられ(?:ません|ない)|一意に定ま",
        "保证|保證|100 %|所有(?:的|测试)?数据|全部的?数据",
        "보장|입력(?:으로|만) 주어지지|만 입력으로|입력만 주어",
        "[Гг]арантируется",
    ];
    /// A line that ends so goes on in the next.
    OPEN_END = [r"(?:[<>=*+,(、]|ちょうど|[はがのをとにで]) $"];
    SUBTASK = [r"(?:^|\D)\d\d? %", r"subtask|worth \d+ points|\d+ points:", "部分点|小課題", "子任务", "서브태스크", "[Пп]одзадач"];
    /// Of the sentences on the input, one with none of these is unread.
    LAYOUT = [
        r"\b(?:lines?|rows?|columns?|input|follow|given|describ|descript|denot|represent|indicat|mean|stand|correspond|contain|consist|separat|terminat|format|character|symbol|integer|number|process|case|data set|mark|cell|square|coordinate|order|example|see|width|height|move|otherwise|file|allowed|values?)|{S}|^. :|^\d\b",
        "入力|行|文字|整数|表|与え|形式|空白|データセット|意味",
        "输入|接下来|字符|数据|代表|空格",
        "줄|주어|나타|의미|입력|뜻|이다|이루어|구분|기준|표시|시작한다|이동할 수|지나갈 수|크기|번호|순서",
        "строк|числ|символ|означа|ввод|вход|зада",
    ];
    /// A sentence that still has one of these, when its facts are taken out, is unread.
    RESTRICTION = [
        r"\b(?:always|never|exactly|only|at (?:least|most)|distinct|different|unique|no two|none|neither|must|exists?|exceed|(?:less|more|greater|larger|smaller) than|between|equal|even|odd|divisible|multiple of|prime|power of|permutation|sorted|increasing|decreasing|symmetric|valid|correct|same)\b",
        r"\b(?:reach|connected|adjacent|neighbo|touch|overlap|intersect|cycle|a tree\b(?:[^.]|$)|path|route|way\b|possible|solution|solvable|forms?\b|surround|each (?:row|column) (?:has|contains) (?:a|an|at)\b|there (?:is|are|will be) no)",
        r"\b(?:top|bottom|leftmost|rightmost) (?:row|column)s? (?:is|are|contains?|consists?)\b|\b(?:first|last) columns? (?:is|are)\b",
        r"\b(?:is|are|will|do|does)(?: not|n['’]t)\b|\bcannot\b",
        r"<|>|!=|\w_(?:line)?(?:ii|ji)\b|\(1, [2-9]\)|\([2-9], 1\)",
        "必ず|常に|ちょうど|のみ|だけ|ずつ|少なくとも|高々|異な|存在|以上|以下の整|未満|連結|到達|隣|偶数|奇数|倍数|ことはない|ありません",
        "一定|恰|至少|至多|最多|只有|仅有|唯一|不同|不会|不超过|连通|到达|相邻|偶数|奇数|存在",
        "항상|반드시|오직|정확히|적어도|최소|최대|이상|이하|넘지|보다|유일|서로 다|같지|중복|존재|연결|인접|짝수|홀수|배수|경우[는도] 없|경우만|중 하나이다",
        "всегда|ровно|хотя бы|различн|не превы|существует|связн|четн|чётн",
    ];
    /// These say nothing of which inputs are legal, though they have the words of a restriction.
    HARMLESS = [
        r"(?:exactly|only|just) (?:\w+|\w \* \w) (?:[\w-]+ )?(?:integers?|numbers?|lines?|characters|symbols|words?|strings?|digits|letters|spaces?|rows|columns|blank|empty line)\b",
        r"(?:is|are) not (?:separated|necessarily|given|included|part)|(?:do|does|will) not (?:need|have) to|not be processed|\bonly line|\bif,? and only if|one or more (?:data sets|(?:test )?cases)|(?:numbered|indexed) (?:\w+ ){0,6}from [^,;]*|in the same (?:manner|way|format|order)",
        r"(?:blank|empty) lines? between|spaces? between|\(i, j\)",
        r"\| \w+ \| = \w+|it can be (?:proved|shown)[^;]*|, so (?:that )?[^,;]*|(?:equals?|equal to) (?:{S}|[01]\b)",
        r"(?:consist\w*|composed) only of|it is possible that[^;]*|possible values|different inputs|may (?:be the same|be equal|coincide|have none)|forms? an? (?:\w+ )?(?:matrix|table|grid)",
        r"以下の(?:形式|よう|通り)|(?:1|一)(?:つ|個)以上のデータセット",
        "(?:한 )?줄에 (?:하나|한 개)씩|(?:빈 칸|공백)[^,]{0,6}하나씩|하나의 (?:공백|줄|정수)|0이 (?:두|세) 개|(?:문자열|정수|수)[이가]? 하나씩",
    ];
    /// Every input that we make keeps these.
    EMPTY_PROMISE = [
        r"there (?:is|are|will be) no (?:\w+ )?(?:spaces|characters|blank)|(?:no|any) (?:other|extra) (?:characters|symbols)|other characters",
        r"(?:answer|result) (?:will |always )*fits? [^,;]*",
    ];
    /// These say what a field stands for, in words that may be those of a restriction.
    EXPLANATION = [r"[—-] the (?:number|sizes?|length|height|width|dimensions|coordinates) [^;]*"];
    /// A constraint that has more than these, beside its facts and names, is unread.
    FILLER = [
        r"\b(?:all|each|every|both|the|an?|and|or|is|are|be|will|of|in|on|for|with|such|that|where|there|it|as|to|one|either|only|given|inputs?|values?|integers?|numbers?|strings?|length|consist(?:s|ing)?|contain(?:s|ing)?|characters?|letters?|inclusive|squares?|cells?|grid|pairs?|elements?|so|occur(?:s|rences?)|appears?|exists?|english|guaranteed|satisf(?:y|ies|ying)|data|tests?|cases?|over|total)\b",
        "入力される|入力|与えられる|に含まれる|すべて|全て|いずれも|いずれか|どれか|それぞれ|整数|文字列|文字目|文字|長さ|からなる|から成る|のみ|または|および|である|であり|ような|となる|なる|個数|存在する|に対して|について|満たす|マス目|マス|全体|要素|含む|現れる|中|各|値|数|組|[はがのとかでをにも]",
        "对于|所有|全部|测试|数据|保证|满足|均?为|整数|的|且|有",
        "입력|모든|모두|정수|자연수|주어지는|이다|[은는이가와과]",
    ];
    /// Beside a fact, these only say that it holds.
    CERTAINTY = [r"\balways\b|\b(?:is|are|do|does) not\b|\bmust\b|\bexists?\b|surrounded|!=", "必ず|常に|存在", "一定", "항상|반드시|존재|경우만", "всегда"];
    ONLY = [r"\bonly\b", "のみ", "중 하나이다"];
    /// A promise has a fact on each side of one of these, or is unread.
    CLAUSE_BREAK = [r";|,? \band (?:that|the|there|it|all|each|every|no|they|you)\b|\b(?:also|moreover|besides|but)\b", "また|かつ", "并且|且", "그리고|며,|고,|또,", r", (?:а|и) "];
}

// How many cells hold a symbol.
phrases! {
    EXACTLY = [
        r"\b(?:exactly|precisely|only|just) ({C})|\b(?:appears?|occurs?) ({C})(?: each)?\.?$|\bthere (?:is|will be) (one|a single)\b",
        r"(?:ちょうど|ただ|丁度) ({C}) (?:つ|個|回|[ヵかヶ箇]所|文字|マス)?(?:だけ|ずつ|のみ)?(?:存在|ある|現れ|含ま)?|({C}) (?:つ|個|回)(?:だけ|ずつ|のみ)(?:存在|ある|現れ|含ま)?",
        "(?:恰好?|有且[仅只]|[仅只])有?(?:出现)? ({C}) [个次]",
        r"(?:(?:정확히|오직|항상|단) )?({C}) (?:개|번|명|곳)?(?:만|씩|뿐)|(?:정확히|오직|항상|개?수는) (?:항상 )?({C}) (?:개|번|명|곳|이다)",
        "ровно (?:по )?({C})",
    ];
    AT_LEAST = [
        r"\bat least (one|once|two|twice)\b(?: or more)?|\bat least (\d+) (?:\w+ ){0,2}(?:{S}|pairs|cells|squares)|there exists? (?:a pair)?\s+such that",
        r"{S} (?:なる|となる|であるような)[\sマス]*が存在",
        "(?:少なくとも|最低) ({C}) (?:つ|個)(?:以上)?|({C}) (?:つ|個)以上(?:存在|含)",
        "至少(?:有|存在)? ({C}) 个",
        "(?:적어도|최소) ({C}) (?:개|명|번|칸|[는은의가]|존재)(?: 이상)?(?:[^.]{0,3}존재)?|(하나|한 개) 이상(?:[^.]{0,3}존재| 있는 경우만)?",
        "хотя бы ({C})",
    ];
    AT_MOST = [
        r"\b(?:at most|no more than) (one|once|two|twice)\b|\b(?:at most|no more than) (\d+) (?:\w+ ){0,2}(?:{S}|pairs|cells|squares|occurrences|times)",
        "高々 ({C}) (?:つ|個)|({C}) (?:個|つ)以下",
        "(?:至多|最多)有? ({C}) 个",
    ];
    /// With one of these, a story's count is of what the input has.
    PRESENCE = [r"at least one (?:of them )?is\b|there (?:is|are) at least", "存在する", "至少有", "있다"];
    /// With one of these, a count is not of the whole grid.
    PER_LINE = [r"\b(?:each|every|any|per|first|last) (?:row|column)|\b(?:each|every) line", "各[行列]|どの[行列]", "每一?[行列]", "각 [행열]", "кажд\\S+ (?:строк|столб)"];
    ANY_NUMBER = [r"any number of|zero or more", "任意の個数", "任意多?个"];
}

// Where things are.
phrases! {
    /// The start, the goal or the given positions are on no wall.
    ON_FLOOR = [
        r"\w_(?:first|cell\w+)(?:(?:,| and| と) \w_(?:first|cell\w+))* (?:=|!=|is not|is|are|はともに|は) (?:{S}|\d\b)",
        r"(?:\b(?:start\w*|initial|corners?|upper.left|top.left|positions)\b|\(\w+[,;] \w+\)).{0,70}?\b(?:(?:is|are|be) (?:always |both |an? )*(?:empty|free|passable|vacant|open|white|land|floor|road|normal|not (?:an? )?(?:wall|obstacle|rock|blocked|occupied))|(?:contains? no|(?:does|do) not (?:contain|have) an?y?) (?:obstacle|wall)s?)",
        r"\((?:1, 1|2, 2)\) (?:is|は) (?:\w+|{S}|[^\s。]{1,4})|(?:upper|top).left.{0,60}? (?:is|are) (?:always |both )?(?:{S}|\d\b)",
        r"(?:always (?:will )?)?be an? [\w\s]{1,20}at the (?:upper|top).left",
        r"(?:スタート|始点|\(\w+, \w+\))[^。]{0,30}?(?:空きマス|白|道|通路|障害物[はが](?:置かれていない|ない))",
        "(?:起点|终点|左上角)[^。]{0,12}?(?:没有障碍|不是障碍|空地|平地|可以通[行过])",
        r"(?:시작|출발|\(1, 1\)|왼쪽 위)[^.]{0,30}?(?:항상 (?:\S+|빈 칸)|빈 칸|벽이 아니|(?:{S}|\d)이다)|칸은 (?:항상 )?빈 칸이다",
    ];
    /// The edge of the grid is all wall.
    BORDER = [
        r"\b(?:border|boundary|perimeter|outer\w*|edges?)\b[^;]{0,40}?\b(?:impassable|walls?|blocked|obstacles?|rocks?|sea)\b|(?:surrounded|enclosed) by (?:\w+ )?(?:walls?|rock|obstacles)",
        r"\w_line\w+(?:(?:,| and| と) \w_line\w+)+ (?:=|is|are|は) {S}",
        r"^.*\bi = 1\b.{1,30}\bj = [a-z]\b.*$",
        "(?:外周|周囲)[^。]{0,20}?(?:壁|岩|{S})",
        "(?:四周|边界|最外)[^。]{0,10}?(?:墙|障碍)",
        "가장자리[^.]{0,20}?(?:벽|{S})|벽으로 둘러",
    ];
    /// Positions differ.
    DISTINCT = [
        r"(?:\w+ != \w+ (?:implies|ならば?|=>|⇒|then),? )?\(\w+, \w+\) != \(\w+, \w+\)(?: \(?(?:if |for |when )?i != j\)?)?|\w+ != \w+ (?:or|または) \w+ != \w+",
        r"(?:\(\w+, \w+\)|\b(?:positions|coordinates|cells|squares|points|locations|pairs))[^;]{0,30}? (?:are|is) (?:all |pairwise )*(?:distinct|different|unique)",
        r"\(\w+, \w+\) は(?:すべて|全て)?相?異なる",
        "(?:坐标|位置)[^。]{0,6}?(?:不同|不重复)",
        "(?:좌표|위치)[^.]{0,12}?(?:중복되지 않|같은 경우는 없|서로 다르)",
    ];
    /// There is a way between the marked cells. What a step is, only the story says.
    LINKED = [r"\breach|\bpath\b|\bway\b|\broute\b|connected|possible|solution|answer exists", "到達|連結|られる", "到达|连通|有解", "이동할 수|갈 수|도착|연결|도달", "путь|достижим"];
    EDGE = [r"\b(?:border|boundar|perimeter|edge|outer|surround|enclos)|_line", "外周|周囲|端", "四周|边界|边缘|最外", "가장자리|테두리|둘러|바깥", "границ|периметр"];
    FIRST_CORNER = [r"_first|\(2, 2\)|\(1, 1\)|\(0, 0\)|(?:top|upper).left|north.?west", "左上", "왼쪽 위|왼쪽 상단|좌측 상단|북서", r"лев\S+ верхн|верхн\S+ лев"];
    /// The symbol beside one of these is there once.
    END = [
        r"\b(?:start\w*|goal|exit|entrance|destination|finish\w*|the (?:door|target)|initial|your (?:\w+ )?(?:position|location))\b",
        "スタート|ゴール|始点|終点|出口|入口",
        "起点|终点",
        "시작|출발|도착|출구|입구|초기",
        "старт|финиш|выход",
    ];
}

// Which symbols there are.
phrases! {
    ALPHABET = [
        r"(?:(?:only )?(?:consists?|consisting|composed|contains?|containing) (?:only )?(?:of )?(?:only )?(?:the )?(?:\w+ ){0,2}|= |only )?{S}(?:[^\x{E000}-\x{E07F}]{1,12}{S})+(?: (?:only|のみ|중 하나이다))?",
        r"only [\w\s]{1,30} (?:characters|symbols)|(?:is|=) \d (?:or|または) (?:\w+ = )?\d\b",
    ];
    SYMBOL_RANGE = [r"({S}),? (?:{S},? )?(?:\.\.\.,?|-|~|to|through|から) ({S})"];
    LOWERCASE = [r"lower.?case (?:\w+ )?letters?", "英小文字", "小写(?:英文)?字母", "소문자", "строчн"];
    UPPERCASE = [r"(?:upper.?case|capital) (?:\w+ )?letters?", "英大文字", "大写(?:英文)?字母", "대문자", "заглавн"];
    DIGITS = [r"\bdecimal digit|\bdigits? \(?(?:from )?0 (?:-|to) 9"];
}

// Bounds in words. The groups catch the numbers.
phrases! {
    BETWEEN = [
        r"\bbetween ({X}) and ({X})|\b(?:rang\w+ |is |are |integers? |numbers? )from ({X}) to ({X})|in (?:the )?(?:range|interval) \[?({X}) (?:,|\.\.\.?|to) ({X})\]?",
        "({X}) (?:到|至|~) ({X}) 之间",
        "({X})(?:과|와|부터) ({X}) (?:사이|까지의)",
        "от ({X}) до ({X})",
    ];
    UP_TO = [
        r"\b(?:at most|not? (?:be )?(?:more|greater|larger|bigger) than|(?:not|\w+n['’]t|never|neither(?: \w+ nor \w+)?) exceed(?:s|ing)?|up to|limited to|(?:less|smaller) than or equal to) ({X})",
        "({X}) (?:以下|を超えない)",
        "(?:不超过|不大于|最多|至多|小于等于) ({X})",
        "({X}) (?:개|보다)? (?:이하|작거나 같|[을를] 넘지 않)|최대 ({X})",
        r"не (?:более|больше|превы\S+|превосход\S+) ({X})",
    ];
    FROM = [
        r"\b(?:at least|not? (?:be )?(?:less|smaller|fewer) than|(?:greater|larger) than or equal to) ({X})",
        "({X}) 以上",
        "(?:不小于|不少于|至少|大于等于) ({X})",
        "({X}) (?:보다)? (?:이상|크거나 같)|최소 ({X})",
        "не (?:менее|меньше) ({X})",
    ];
    BELOW = [r"\b(?:less|smaller) than ({X})", "({X}) 未満", "小于 ({X})", "({X}) (?:보다 작|미만)", "меньше ({X})"];
    ABOVE = [r"\b(?:greater|larger|more) than ({X})", "大于 ({X})", "({X}) 보다 [크큰]", "больше ({X})"];
    /// With one of these, a bound from above holds from below too.
    ABSOLUTE = ["absolute value", "絶対値", "绝对值", "절댓값|절대값", "по модулю"];
    POSITIVE = [r"\bpositive\b|natural numbers?", "正整数|正の整数", "자연수|양의 정수", "натуральн"];
    NOT_NEGATIVE = [r"non-?negative", "非負|非负", "음이 아닌|자연수 또는 0", "неотрицательн"];
    /// The names that a range is about may follow it, after these words.
    BEFORE_NAMES = [r"^[\x01\s]*(?:の|인|的|의)? (?:integers?|numbers?|整数|정수|자연수)? (?:numbers? )?"];
    NUMBER_NOUN = ["(?:integers?|numbers?|整数|정수|자연수|の|인|的) $"];
    /// These may follow the number of a bound. Any other English word is a thing that is counted.
    AFTER_NUMBER = [r"^(?:$|[^\sa-z]|\s(?:[^\sa-z]|(?:and|or|inclusive|in|for|where|each|respectively|characters|(?:test )?cases|data sets)\b))"];
    /// A name before one of these counts something, and is not what a later range is about.
    COUNTER = [r"^ (?:-?th\b|(?:lines?|rows?|columns?|integers|numbers|characters|strings)\b|個|行|列|文字|番|个|개|줄|번)"];
    NAME_SEPARATOR = [r"^ (?:,|、|,? and|nor|と|和|与|와|과|및|и) $"];
    SUM = [r"\bsum of (?:all |the |values? |of )*([a-z]\b(?: \* [a-z]\b|\^2)?|[a-z]{2}\b)", r"([a-z](?: \* [a-z])?) (?:の総和|之和|的总?和|의 합)"];
    CASES = [r"\b(?:test )?cases\b|data sets", "データセット|テストケース", "组数|组(?:测试)?数据", "케이스", "тестов"];
    SIDES = [r"\b(?:widths?|heights?|sizes?|dimensions?|sides?)\b|number of (?:rows|columns)", "幅|高さ|縦|横", "长宽|行数|列数", "가로|세로|크기|너비", "размер"];
    ROWS = [r"\b([a-z]) (?:lines|rows|strings|行|個の文字列|개의 (?:줄|행)|줄|строк)|\bheight \(?=? ([a-z])\b|세로 (?:길이|크기)? ([a-z])\b|(?m:^)[a-z]_([a-z]) (?m:$)"];
    FIRST_LINE = [r"\b(?:first|only|single) (?:input )?line|\bline 1\b|starts? with|begins? with", "1 行目|最初の行", "第(?:一|1)行", "첫", r"[Пп]ерв\S+ строк"];
}

phrases! {
    ONE_LINE = [r"^[^\n]{0,30}\b(?:a single|one) (?:integer|number|line|word)\b"];
    MANY_LINES = [r"\b(?:each|every|lines|then|next|second)\b"];
    SEVERAL_ANSWERS = [
        r"(?:print|output|write|give|find) any (?:of|one|valid|such|correct|solution|answer|path|way|possible)|(?:print|output) any [.,]",
        r"any (?:one )?(?:of them|valid \w+|correct \w+|one) (?:will|is) (?:be )?(?:do|accepted|considered)",
        "どれを出力|いずれを出力|どれでも",
        "任意一[个种组条]|输出任意|任一",
        "아무거나|아무 것이나",
        "выведите любо|вывести любо",
    ];
}
