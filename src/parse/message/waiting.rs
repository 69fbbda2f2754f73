//! Tells whether a sentence says that the agent waits for a job.
//!
//! It does in one of three ways: "waiting for the build", "I'll merge once it finishes", or "the build is still
//! running". Waiting for the user doesn't count, and neither does a server, which never finishes.

use super::phrases::Phrases;

const WAITS: Phrases = Phrases(
    "waiting for|waiting on|wait for|wait until|awaiting|standing by|正在等|在等|继续等|繼續等|等待|我等",
);
/// The words before that which show that the agent is waiting, and not a program.
const AGENT: Phrases = Phrases(",|;|:|i am|and am|i will|let me|i need to|我");
const ADVERBS: Phrases = Phrases("still|now|just|currently|so|仍|还|還|先");
/// The verb comes last in these languages.
const WAITS_AT_END: Phrases = Phrases(
    "待ちます|待っています|待機します|待機しています|待機中|待機中です|待ちです|\
     기다리겠습니다|기다릴게요|기다리고 있습니다|기다리는 중입니다|대기 중입니다|대기하겠습니다",
);
const USER: Phrases = Phrases(
    "you|your|approval|confirmation|decision|answer|instructions|go-ahead|\
     指示|判断|回答|返答|返信|承認|ご確認|いただ|답변|승인|지시|결정|주시|你|您",
);

const WILL: Phrases = Phrases("i will|and will|ます|겠습니다|게요|我");
const ONCE: Phrases = Phrases("once|when|as soon as|until|after it|after the|after they|the moment");
const FINISHES: Phrases = Phrases(
    "finish|finishes|finished|complete|completes|done|ends|ended|exits|land|lands|report|reports|return|returns|\
     arrives|comes back|come back|is in|are in|is ready|green|notified|responds",
);
const ONCE_FINISHED: Phrases = Phrases(
    "終わったら|終わり次第|完了したら|完了次第|完了し次第|届き次第|出たら|出次第|\
     끝나면|끝나는 대로|완료되면|완료되는 대로|나오면|\
     完成后|完成後|结束后|結束後|跑完|通知后|通知後",
);

const JOBS: Phrases = Phrases(
    "build|ci|pipeline|workflow|job|jobs|task|agent|agents|subagent|subagents|reviewers|tests|suite|run|checks|\
     deploy|deployment|migration|benchmark|install|download|training|\
     ビルド|テスト|ジョブ|エージェント|デプロイ|빌드|테스트|에이전트|배포|构建|建置|测试|測試|任务|任務|代理|部署",
);
const UNFINISHED: Phrases = Phrases(
    "is still running|are still running|is still going|are still going|is still in progress|is in progress|\
     is running in the background|are running in the background|has not finished|have not finished|\
     実行中です|進行中です|バックグラウンドで実行しています|실행 중입니다|진행 중입니다|\
     还在跑|還在跑|还在运行|還在執行|仍在运行|正在后台运行|正在背景執行",
);
const NO_JOB: Phrases = Phrases("server|watcher|localhost|port|if|whether|while|サーバ|서버|服务器|伺服器");

const MEANWHILE: Phrases = Phrases("meanwhile|in the meantime|while|その間|그동안|同时|同時");
const ACTS: Phrases = Phrases("let me|i will|ます|겠습니다|我");

pub fn says_it_waits(sentence: &str) -> bool {
    waits(sentence) || resumes(sentence) || is_running(sentence)
}

/// "Meanwhile I'll write the docs."
pub fn goes_on_meanwhile(sentence: &str) -> bool {
    MEANWHILE.start(sentence) && ACTS.are_in(sentence) && !resumes(sentence)
}

fn waits(sentence: &str) -> bool {
    let is_the_agent = |before: &str| before.is_empty() || AGENT.end(before);
    WAITS_AT_END.end(sentence) && !USER.are_in(sentence) && !sentence.contains("お待ち")
        || WAITS.find(sentence).any(|verb| {
            let object = sentence[verb.end..].split([',', ';']).next().unwrap_or_default();
            let is_an_order = verb.start == 0 && sentence.starts_with("wait ");
            is_the_agent(ADVERBS.trim_end(&sentence[..verb.start])) && !is_an_order && !USER.are_in(object)
        })
}

fn resumes(sentence: &str) -> bool {
    let job_ends = |clause: &str| FINISHES.are_in(clause) && !USER.are_in(clause);
    let condition = |end: usize| sentence[end..].split([',', ';']).next().unwrap_or_default();
    WILL.are_in(sentence)
        && !sentence.contains("will not")
        && (ONCE.find(sentence).any(|once| job_ends(condition(once.end)))
            || ONCE_FINISHED.are_in(sentence) && !USER.are_in(sentence))
}

fn is_running(sentence: &str) -> bool {
    UNFINISHED.find(sentence).any(|state| JOBS.are_in(&sentence[..state.start])) && !NO_JOB.are_in(sentence)
}

#[cfg(test)]
mod tests {
    use crate::parse::message::{Ending, ending};

    #[test]
    fn a_wait_for_a_job_is_recognised() {
        for message in [
            "Pushed the fix. Still waiting on the Windows job.",
            "I'll wait for the two reviewers, then merge their notes.",
            "The import is going. I'll let you know when it finishes.",
            "The slow suite is still running. I'll check on it shortly.",
            "ベンチマークの完了を待っています。",
            "終わり次第、結果をまとめます。",
            "빌드가 끝나면 확인하겠습니다.",
            "正在等待部署結束。",
        ] {
            assert_eq!(ending(message, &[]), Ending::Waiting, "{message}");
        }
    }

    #[test]
    fn other_waits_and_running_servers_do_not_count() {
        for message in [
            "Two tests are still failing.",
            "The dev server is running on port 3000.",
            "The test server is still running in the background.",
            "The tests are running fine now.",
            "The client hung, as it was waiting for a lock.",
            "Wait for the page to load, then press Save.",
            "Waiting for your decision.",
            "I'll deploy once you are done.",
            "I was waiting for CI. It finished. All is merged.",
            "The build is still running. Meanwhile, let me write the docs.",
            "テストはまだ失敗しています。ご指示をお待ちしています。",
            "서버가 실행 중입니다.",
            "等待你的确认。",
        ] {
            assert_ne!(ending(message, &[]), Ending::Waiting, "{message}");
        }
    }
}
