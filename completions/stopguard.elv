
use builtin;
use str;

set edit:completion:arg-completer[stopguard] = {|@words|
    fn spaces {|n|
        builtin:repeat $n ' ' | str:join ''
    }
    fn cand {|text desc|
        edit:complex-candidate $text &display=$text' '(spaces (- 14 (wcswidth $text)))$desc
    }
    var command = 'stopguard'
    for word $words[1..-1] {
        if (str:has-prefix $word '-') {
            break
        }
        set command = $command';'$word
    }
    var completions = [
        &'stopguard'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
            cand -V 'Print version'
            cand --version 'Print version'
            cand init 'Install the guard, and prove that it fires'
            cand status 'Show what the guard checks here, and what is failing now'
            cand log 'Show why recent stops were blocked, or weren''t'
            cand check 'Run the checks by hand or in CI'
            cand allow 'Let the next stop through'
            cand pause 'Switch the guard off for a while'
            cand resume 'End a pause'
            cand config 'Show or change the configuration'
            cand doctor 'Explain why any hook doesn''t fire or block'
            cand hooks 'List all your hooks, or disable, enable or test one'
            cand verify 'Prove that the guard fires, and that open sessions have loaded it'
            cand audit 'Count why the agent stops, from its transcripts'
            cand run 'Guard one scripted run, and exit with 1 if it leaves anything unresolved'
            cand trust 'Approve this repository''s config, and list what it can run'
            cand upgrade 'Replace the binary with a newer release, and refresh every install'
            cand uninstall 'Remove the guard, and restore the settings exactly'
            cand attended 'Exit with 0 if this session would be guarded, and with 1 if not'
            cand completions 'Print a completion script'
            cand hook 'Answer a hook event on stdin; the agent runs this'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;init'= {
            cand --agent 'The agent to guard; may be repeated [default: claude]'
            cand --scope 'Whose settings get the guard'
            cand --test 'The one command that must pass, instead of those found; "" for none'
            cand --tasks 'A task file that the agent must finish; may be repeated'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -y 'Ask nothing, and take the defaults'
            cand --yes 'Ask nothing, and take the defaults'
            cand --dry-run 'Show the changes, and write nothing'
            cand --strict 'Make every check block'
            cand --no-verify 'Skip the proof that it fires'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;status'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;log'= {
            cand -n 'How many stops to show'
            cand --number 'How many stops to show'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --all 'Show the stops of every project'
            cand --json 'Print the decisions as JSON'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;check'= {
            cand --message 'A final message or a commit message to check as well'
            cand --since 'Compare with where this branch left REV, not with HEAD'
            cand --fail-on 'The mildest finding that makes it exit with 1'
            cand --format 'How to print the findings'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --json 'The same as --format json'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;allow'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;pause'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --here 'Only in this repository, not in every project'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;resume'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;config'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
            cand show 'Print every value with its source'
            cand get 'Print one value'
            cand set 'Change one value, keeping the file''s comments'
            cand unset 'Remove one value, or a whole command'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;config;show'= {
            cand --scope 'Only what this scope''s file sets'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;config;get'= {
            cand --scope 'Only from this scope''s file'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;config;set'= {
            cand --scope 'The file to write [default: the narrowest installed scope''s]'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;config;unset'= {
            cand --scope 'The file to write [default: the narrowest that sets it]'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;config;help'= {
            cand show 'Print every value with its source'
            cand get 'Print one value'
            cand set 'Change one value, keeping the file''s comments'
            cand unset 'Remove one value, or a whole command'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;config;help;show'= {
        }
        &'stopguard;config;help;get'= {
        }
        &'stopguard;config;help;set'= {
        }
        &'stopguard;config;help;unset'= {
        }
        &'stopguard;config;help;help'= {
        }
        &'stopguard;doctor'= {
            cand --explain 'Describe one rule'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --run 'Also run the hooks, after listing them and asking'
            cand --fix 'Repair what can be repaired automatically, after showing the diff and asking'
            cand -y 'Don''t ask'
            cand --yes 'Don''t ask'
            cand --json 'Print the hooks and findings as JSON'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;hooks'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --json 'Print the list as JSON'
            cand -h 'Print help'
            cand --help 'Print help'
            cand disable 'Take one hook out of its settings file, and keep it for later'
            cand enable 'Put a disabled hook back'
            cand test 'Run one hook now, as the client would'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;hooks;disable'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;hooks;enable'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;hooks;test'= {
            cand --payload 'A JSON file whose fields replace those of the made-up payload'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;hooks;help'= {
            cand disable 'Take one hook out of its settings file, and keep it for later'
            cand enable 'Put a disabled hook back'
            cand test 'Run one hook now, as the client would'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;hooks;help;disable'= {
        }
        &'stopguard;hooks;help;enable'= {
        }
        &'stopguard;hooks;help;test'= {
        }
        &'stopguard;hooks;help;help'= {
        }
        &'stopguard;verify'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --json 'Print the result as JSON'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;audit'= {
            cand --since 'From this day, as YYYY-MM-DD, or from a time ago, such as 7d or 2w'
            cand --until 'Through this day'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --all 'Read the transcripts of every project'
            cand --replay 'Show what the checks that need no repository would have said at each stop'
            cand --messages 'Also quote the latest promises, or with --replay the findings'
            cand --json 'Print the figures as JSON'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;run'= {
            cand --tasks 'A task file to work through; repeat it for more'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;trust'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;upgrade'= {
            cand --from 'Where the releases are: a URL or a folder'
            cand --to 'This version, even an older one'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --check 'Only say whether there is a newer release'
            cand --refresh 'Download nothing; bring every install up to this binary'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;uninstall'= {
            cand --scope 'The install to remove [default: the narrowest here]'
            cand --agent 'Only this agent''s install; may be repeated'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand --all 'Remove every recorded install'
            cand --purge 'Also remove an edited config; with --all, the state too'
            cand -y 'Don''t ask'
            cand --yes 'Don''t ask'
            cand --dry-run 'Show the changes, and write nothing'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;attended'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;completions'= {
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help'
            cand --help 'Print help'
        }
        &'stopguard;hook'= {
            cand --scope 'The scope of the settings entry that runs it'
            cand -C 'Act as if started in DIR'
            cand --color 'When to use colour'
            cand -h 'Print help (see more with ''--help'')'
            cand --help 'Print help (see more with ''--help'')'
        }
        &'stopguard;help'= {
            cand init 'Install the guard, and prove that it fires'
            cand status 'Show what the guard checks here, and what is failing now'
            cand log 'Show why recent stops were blocked, or weren''t'
            cand check 'Run the checks by hand or in CI'
            cand allow 'Let the next stop through'
            cand pause 'Switch the guard off for a while'
            cand resume 'End a pause'
            cand config 'Show or change the configuration'
            cand doctor 'Explain why any hook doesn''t fire or block'
            cand hooks 'List all your hooks, or disable, enable or test one'
            cand verify 'Prove that the guard fires, and that open sessions have loaded it'
            cand audit 'Count why the agent stops, from its transcripts'
            cand run 'Guard one scripted run, and exit with 1 if it leaves anything unresolved'
            cand trust 'Approve this repository''s config, and list what it can run'
            cand upgrade 'Replace the binary with a newer release, and refresh every install'
            cand uninstall 'Remove the guard, and restore the settings exactly'
            cand attended 'Exit with 0 if this session would be guarded, and with 1 if not'
            cand completions 'Print a completion script'
            cand hook 'Answer a hook event on stdin; the agent runs this'
            cand help 'Print this message or the help of the given subcommand(s)'
        }
        &'stopguard;help;init'= {
        }
        &'stopguard;help;status'= {
        }
        &'stopguard;help;log'= {
        }
        &'stopguard;help;check'= {
        }
        &'stopguard;help;allow'= {
        }
        &'stopguard;help;pause'= {
        }
        &'stopguard;help;resume'= {
        }
        &'stopguard;help;config'= {
            cand show 'Print every value with its source'
            cand get 'Print one value'
            cand set 'Change one value, keeping the file''s comments'
            cand unset 'Remove one value, or a whole command'
        }
        &'stopguard;help;config;show'= {
        }
        &'stopguard;help;config;get'= {
        }
        &'stopguard;help;config;set'= {
        }
        &'stopguard;help;config;unset'= {
        }
        &'stopguard;help;doctor'= {
        }
        &'stopguard;help;hooks'= {
            cand disable 'Take one hook out of its settings file, and keep it for later'
            cand enable 'Put a disabled hook back'
            cand test 'Run one hook now, as the client would'
        }
        &'stopguard;help;hooks;disable'= {
        }
        &'stopguard;help;hooks;enable'= {
        }
        &'stopguard;help;hooks;test'= {
        }
        &'stopguard;help;verify'= {
        }
        &'stopguard;help;audit'= {
        }
        &'stopguard;help;run'= {
        }
        &'stopguard;help;trust'= {
        }
        &'stopguard;help;upgrade'= {
        }
        &'stopguard;help;uninstall'= {
        }
        &'stopguard;help;attended'= {
        }
        &'stopguard;help;completions'= {
        }
        &'stopguard;help;hook'= {
        }
        &'stopguard;help;help'= {
        }
    ]
    $completions[$command]
}
