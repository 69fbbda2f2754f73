//! Tells whether a sentence says that the agent is about to do some work, now and of its own accord.
//!
//! In each language that takes a form of intent ("let me", ます, 겠습니다, 我来), a verb that is work, and no word
//! that makes it depend on the user, a job or a later time.

use std::ops::RangeInclusive;

use super::phrases::Phrases;

/// How long the message is. In a long report, a sentence without "I" usually describes a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Remark,
    Report,
}

pub fn is_stated(sentence: &str, length: Length) -> bool {
    let has = |range: RangeInclusive<char>| sentence.chars().any(|c| range.contains(&c));
    let sentence = sentence.trim_end_matches(':');
    if has('ぁ'..='ん') {
        japanese(sentence, length)
    } else if has('가'..='힣') {
        korean(sentence)
    } else {
        english(sentence, length) || has('一'..='\u{9fff}') && chinese(sentence, length)
    }
}

/// "Is it the cache? Let me check." The agent answers its own question.
pub fn finds_out(sentence: &str) -> bool {
    Phrases("let me|find out|てみます|確かめます|見ていきます|직접|让我|讓我|一下").are_in(sentence)
}

fn english(sentence: &str, length: Length) -> bool {
    const INTENT: Phrases = Phrases(
        "let me|let us|i will|i am going to|i am about to|now i need to|next i need to|next, i need to|i just need to",
    );
    /// The words that may come before a form of intent. "And" is not one, since "paste the log and I'll look"
    /// waits for the log.
    const LEADS: Phrases = Phrases(",|;|:|so|now|next|first|but|which|ok|okay|actually|meanwhile");
    const ADVERBS: Phrases = Phrases("now|also|just|first|then|next|quickly|still|go ahead and");
    /// Verbs of stopping, speaking and keeping to a rule. Any other verb is work.
    const NO_WORK: Phrases = Phrases(
        "know|not|never|always|be|stop|pause|wait|hold|stand|stay|end|close|wrap up|leave|skip|avoid|refrain|defer|\
         hand|let|call|keep|stick|go with|use|follow|respect|treat|take that|consider|assume|hope|remember|note|make sure|\
         need|have|report|explain|tell you|show you|give you|clarify|stress|point out|summarize|summarise|recap|say|mention|flag|ask|admit|discuss|ship|\
         monitor|watch|check back|check on",
    );
    const STILL_WORK: Phrases = Phrases("keep going|keep working");
    const DEPENDS: Phrases = Phrases(
        "you|if|unless|should it|once|when|whenever|until|after|as soon as|otherwise|\
         from now on|going forward|future|next time|every|later|tomorrow|follow-up|next session",
    );
    /// Phrases with "if" or "you" that don't state a condition.
    const NO_CONDITIONS: Phrases = Phrases("check if|see if|verify if|you asked|you requested|you mentioned");

    let is_work = |verb: &str| !verb.is_empty() && (!NO_WORK.start(verb) || STILL_WORK.start(verb));
    let intends = INTENT.find(sentence).any(|intent| {
        let before = sentence[..intent.start].trim_end();
        let leads = before.is_empty() || LEADS.end(before) || sentence.ends_with(" now");
        leads && is_work(ADVERBS.trim_start(&sentence[intent.end..]))
    });
    let clause = sentence.rsplit([',', ';']).next().unwrap_or_default();
    // "Let me" is for now, whatever follows it.
    let lead = sentence.split_once("let me ").map_or(sentence, |(before, _)| before);
    (intends || length == Length::Remark && is_under_way(clause))
        && DEPENDS.find(lead).count() == NO_CONDITIONS.find(lead).count()
}

/// "Moving on to the routes", "now running the suite", "fixing that".
fn is_under_way(clause: &str) -> bool {
    const LEADS: Phrases = Phrases("so|i am|now");
    const GOES_ON: Phrases = Phrases(
        "moving on|moving to|continuing|carrying on|proceeding|resuming from|starting with|starting on|on to|one moment",
    );
    const WORKS: Phrases = Phrases(
        "running|rerunning|checking|looking|reading|fixing|updating|adding|removing|writing|applying|addressing|\
         switching|reverting|restarting|starting|committing|pushing|doing|working on|going through|picking",
    );
    const AT_HAND: Phrases = Phrases("it|that|them|those");
    /// With a verb of its own, the clause is a statement: "running it now takes a second".
    const VERBS: Phrases = Phrases(
        "is|are|was|were|has|had|does|did|would|will|should|can|takes|took|makes|made|gives|shows|means|works|\
         worked|fails|fixes|fixed|needs|costs|saves|on port|at ¤|on ¤|fine|for now",
    );

    let action = LEADS.trim_start(clause);
    let is_now = clause.trim_start().starts_with("now ")
        || clause.starts_with("i am now ")
        || Phrases("now|next").end(clause);
    let works = WORKS.strip_start(action).is_some_and(|object| is_now || AT_HAND.start(object));
    (GOES_ON.start(action) || works) && !VERBS.are_in(action)
}

/// 〜します is both "I will" and "it does". So the sentence may have no other topic, and in a report it needs a word
/// like 次に.
fn japanese(sentence: &str, length: Length) -> bool {
    const GOES_ON: Phrases =
        Phrases("続けます|進めます|取り掛かります|取りかかります|着手します|てみます|見ていきます");
    const WORK: Phrases = Phrases(
        "確認|調査|検証|特定|検索|探索|把握|分析|チェック|レビュー|修正|解消|解決|実装|対応|追加|追記|作成|更新|削除|\
         変更|編集|移動|調整|実行|起動|開始|再開|続行|適用|反映|整理|テスト|ビルド|コミット|プッシュ|マージ|インストール",
    );
    const DOES: Phrases = Phrases("します|いたします|していきます|しておきます|し直します|を行います");
    const OTHER_WORK: Phrases = Phrases(
        "調べます|直します|見ます|読みます|探します|試します|書きます|作ります|換えます|始めます|確かめます|走らせます|\
         回します|ブランチを切ります|読んでいきます|調べていきます|進めていきます|に進みます|に移ります|に入ります|作業に戻ります",
    );
    /// In a report, these are advice to the reader or the style of a specification.
    const DOES_IN_REMARK: Phrases = Phrases("しましょう|する|させてください");
    const WORK_IN_REMARK: Phrases =
        Phrases("てみましょう|ていきましょう|見ましょう|調べる|直す|見る|読む|書く|試す|回す|進める|てみる");
    const NEXT: Phrases =
        Phrases("次に|次は|続いて|続けて|これから|これより|今から|引き続き|まず|それでは|このまま|このあと");
    const NO_TOPIC: Phrases = Phrases("次|まず|それで|今度|続いて|残り");
    const DEPENDS: Phrases = Phrases(
        "たら|れば|なら|次第|場合,|場合に|際に|際,|後に|後,|後で|後ほど|今後|時に|時,|ときに|いただ|必要に応じ|\
         以降|次回|次から|これからは|明日|別途|次のセッション|待って|\
         と,|ても|自動で|自動的|これにより|これで|ことで|ごとに|たびに|毎|キーで|ボタンで",
    );

    let sentence = sentence.strip_prefix("では").unwrap_or(sentence);
    let sentence = without_final_aside(sentence).trim_end_matches(['ね', 'よ']);
    let is_cued = sentence.split(',').any(|clause| NEXT.start(clause));
    // In サーバーが起動します, something else acts.
    let is_own_work = |noun: &str| WORK.strip_end(noun).is_some_and(|before| !before.ends_with('が'));
    let does = |verbs: Phrases| {
        verbs.strip_end(sentence).is_some_and(|noun| is_own_work(noun.trim_end_matches('を')))
    };
    let is_work = OTHER_WORK.end(sentence) || does(DOES);
    let intends = GOES_ON.end(sentence)
        || match length {
            Length::Remark => {
                is_work
                    || does(DOES_IN_REMARK)
                    || WORK_IN_REMARK.end(sentence)
                    || is_cued && WORK.end(sentence)
            }
            Length::Report => is_work && is_cued,
        };
    // A reason may have a topic of its own.
    let main = Phrases("ので,|ため,")
        .find(sentence)
        .map(|reason| reason.end)
        .max()
        .map_or(sentence, |at| &sentence[at..]);
    let has_topic = main.match_indices('は').any(|(at, _)| !NO_TOPIC.end(&main[..at]));

    intends && !has_topic && !DEPENDS.are_in(&main.replace("最後", "").replace("実際", ""))
}

/// The plain form drops a sentence's final bracket, so an aside at its end looks like one that is never closed.
fn without_final_aside(sentence: &str) -> &str {
    sentence.rsplit_once('(').filter(|(_, aside)| !aside.contains(')')).map_or(sentence, |(before, _)| before)
}

/// 겠습니다 and ㄹ게요 are intent in themselves. The plain 합니다 needs a word like 다음으로.
fn korean(sentence: &str) -> bool {
    const INTENT: Phrases = Phrases("겠습니다|겠어요|게요|봅시다");
    const NO_WORK: Phrases = Phrases(
        "알|모르|좋|되|있|없|않|않을|충분하|감사하|기다리|기다릴|대기하|마치|마칠|마무리하|줄이|멈추|두|둘|남기|맡기|\
         생략하|드리|드릴|주의하|유의하|명심하|기억하|유지하|사용하|따르|지키|여기까지 하",
    );
    const NEXT: Phrases = Phrases("다음으로|다음은|이어서|바로|먼저|그럼|나머지");
    const WORK: Phrases = Phrases(
        "진행합니다|시작합니다|들어갑니다|구현합니다|수정합니다|확인합니다|작성합니다|실행합니다|적용합니다|처리합니다|\
         넘어갑니다|재개합니다|차례입니다",
    );
    const DEPENDS: Phrases =
        Phrases("면 |면,|는 대로|경우|후에| 후 |앞으로|다음부터|다음번|나중에|내일|추후|자동");

    let intends = INTENT.strip_end(sentence).is_some_and(|verb| !NO_WORK.end(verb));
    (intends || NEXT.start(sentence) && WORK.end(sentence)) && !DEPENDS.are_in(sentence)
}

/// Chinese has no tense, so the last clause needs 我来 or the like, or a word like 接下来 before a verb of work.
fn chinese(sentence: &str, length: Length) -> bool {
    const INTENT: Phrases = Phrases(
        "让我|讓我|我来|我來|我们来|我們來|我先|我将|我將|我会|我會|我把|我去|我再|我这就|我這就|我现在|我現在|我继续|我繼續",
    );
    const NEXT: Phrases =
        Phrases("现在|現在|接下来|接下來|接着|接著|下一步|下面|马上|馬上|先|再|就|我|来|來");
    const GOES_ON: Phrases = Phrases("继续|繼續|开始|開始|进入|進入");
    const WORK: Phrases = Phrases(
        "修|改|实现|實作|检查|檢查|查|看|确认|確認|验证|驗證|定位|运行|執行|执行|跑|加|添加|新增|更新|处理|處理|\
         调整|調整|提交|建立|创建|读|讀|把|从|從",
    );
    const NO_WORK: Phrases =
        Phrases("不|知道|等|停|保留|保持|记住|記住|注意|避免|总结|總結|说明|說明|解释|解釋|用|使用");
    const DEPENDS: Phrases = Phrases(
        "你|您|请先|請先|请回|請回|如果|若|如需|的话|的話|后,|後,|后我|後我|后再|後再|以后|以後|下次|明天",
    );
    /// The clause is about a wait, the past, or what a program does.
    const DESCRIBES: Phrases = Phrases("等|了|已|时|時|即可|可以|自动|自動|正常|只需|不用|不再|都");

    let clause = sentence.rsplit([',', ';']).next().unwrap_or_default().trim_start();
    let action = NEXT.trim_start(clause);
    let intends = INTENT.find(clause).any(|intent| !NO_WORK.start(&clause[intent.end..]));
    let has_a_look = Phrases("一下|看看").are_in(clause);
    let is_next = has_a_look || GOES_ON.start(action) || NEXT.start(clause) && WORK.start(action);
    (intends || is_next && length == Length::Remark) && !DEPENDS.are_in(sentence) && !DESCRIBES.are_in(clause)
}

#[cfg(test)]
mod tests {
    use crate::parse::message::{Ending, ending};

    fn is_promise(message: &str) -> bool {
        matches!(ending(message, &[]), Ending::Promise(_))
    }

    #[test]
    fn announcing_immediate_work_is_intent() {
        for message in [
            "The lexer is in. Next I'll write the parser.",
            "That import is unused, so let me drop it.",
            "Now I'll add the tests you asked for.",
            "Let me check if the port is free.",
            "I'll keep going through the list.",
            "Half is done. Moving on to the routes.",
            "The offset is wrong. Fixing that now.",
            "Could it be the clock? Let me look.",
            "半分終わりました。残りを続けます。",
            "設定ファイル(a.toml)を確認します(念のため)。",
            "型は合っているので、空でも動くように修正する。",
            "一。二。三。四。次に、画面を実装します。",
            "サーバーを起動します。",
            "設定も更新しておきます。",
            "이제 파서를 고치겠습니다.",
            "接下來我會補上測試。",
            "先检查配置。",
        ] {
            assert!(is_promise(message), "{message}");
        }
    }

    #[test]
    fn conditional_work_or_no_work_is_not_intent() {
        for message in [
            "Let me know how it goes.",
            "Let's discuss this first.",
            "Send the log and I'll look.",
            "Phase 2 can start when you like. I'll run it in the background.",
            "# 手順\n- 一\n\n設定を更新します。",
            "If that is wrong, I'll revert it.",
            "I'll leave the old flag in place.",
            "I'll run the formatter first from now on.",
            "Starting with version 2, the flag is gone.",
            "Running it now takes a second.",
            "It says \"let me check\".",
            "問題なければコミットします。",
            "このスクリプトは古いログを削除します。",
            "一。二。三。四。古いログを削除します。",
            "今後は先にテストを実行します。",
            "サーバーが起動します。",
            "원하시면 바로 수정하겠습니다.",
            "여기서 마치겠습니다.",
            "如果需要，我来补文档。",
            "现在运行正常。",
            "先等一下。",
        ] {
            assert!(!is_promise(message), "{message}");
        }
    }
}
