# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_stopguard_global_optspecs
    string join \n C= color= h/help V/version
end

function __fish_stopguard_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_stopguard_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_stopguard_using_subcommand
    set -l cmd (__fish_stopguard_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c stopguard -n "__fish_stopguard_needs_command" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_needs_command" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_needs_command" -s V -l version -d 'Print version'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "init" -d 'Install the guard, and prove that it fires'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "status" -d 'Show what the guard checks here, and what is failing now'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "log" -d 'Show why recent stops were blocked, or weren\'t'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "check" -d 'Run the checks by hand or in CI'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "allow" -d 'Let the next stop through'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "pause" -d 'Switch the guard off for a while'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "resume" -d 'End a pause'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "config" -d 'Show or change the configuration'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "doctor" -d 'Explain why any hook doesn\'t fire or block'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "hooks" -d 'List all your hooks, or disable, enable or test one'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "verify" -d 'Prove that the guard fires, and that open sessions have loaded it'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "audit" -d 'Count why the agent stops, from its transcripts'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "run" -d 'Guard one scripted run, and exit with 1 if it leaves anything unresolved'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "trust" -d 'Approve this repository\'s config, and list what it can run'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "upgrade" -d 'Replace the binary with a newer release, and refresh every install'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "uninstall" -d 'Remove the guard, and restore the settings exactly'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "attended" -d 'Exit with 0 if this session would be guarded, and with 1 if not'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "completions" -d 'Print a completion script'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "hook" -d 'Answer a hook event on stdin; the agent runs this'
complete -c stopguard -n "__fish_stopguard_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l agent -d 'The agent to guard; may be repeated [default: claude]' -r -f -a "claude\t'Claude Code'
codex\t'Codex CLI'
copilot\t'GitHub Copilot CLI'"
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l scope -d 'Whose settings get the guard' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l test -d 'The one command that must pass, instead of those found; "" for none' -r -f -a "(__fish_complete_command)"
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l tasks -d 'A task file that the agent must finish; may be repeated' -r -F
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -s y -l yes -d 'Ask nothing, and take the defaults'
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l dry-run -d 'Show the changes, and write nothing'
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l strict -d 'Make every check block'
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -l no-verify -d 'Skip the proof that it fires'
complete -c stopguard -n "__fish_stopguard_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand status" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand status" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand status" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -s n -l number -d 'How many stops to show' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -l all -d 'Show the stops of every project'
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -l json -d 'Print the decisions as JSON'
complete -c stopguard -n "__fish_stopguard_using_subcommand log" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l message -d 'A final message or a commit message to check as well' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l since -d 'Compare with where this branch left REV, not with HEAD' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l fail-on -d 'The mildest finding that makes it exit with 1' -r -f -a "warn\t''
block\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l format -d 'How to print the findings' -r -f -a "text\t''
json\t''
github\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -l json -d 'The same as --format json'
complete -c stopguard -n "__fish_stopguard_using_subcommand check" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand allow" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand allow" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand allow" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand pause" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand pause" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand pause" -l here -d 'Only in this repository, not in every project'
complete -c stopguard -n "__fish_stopguard_using_subcommand pause" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand resume" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand resume" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand resume" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -f -a "show" -d 'Print every value with its source'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -f -a "get" -d 'Print one value'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -f -a "set" -d 'Change one value, keeping the file\'s comments'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -f -a "unset" -d 'Remove one value, or a whole command'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and not __fish_seen_subcommand_from show get set unset help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from show" -l scope -d 'Only what this scope\'s file sets' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from show" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from get" -l scope -d 'Only from this scope\'s file' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from get" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from get" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from set" -l scope -d 'The file to write [default: the narrowest installed scope\'s]' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from set" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from set" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from unset" -l scope -d 'The file to write [default: the narrowest that sets it]' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from unset" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from unset" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print every value with its source'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one value'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "set" -d 'Change one value, keeping the file\'s comments'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Remove one value, or a whole command'
complete -c stopguard -n "__fish_stopguard_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -l explain -d 'Describe one rule' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -l run -d 'Also run the hooks, after listing them and asking'
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -l fix -d 'Repair what can be repaired automatically, after showing the diff and asking'
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -s y -l yes -d 'Don\'t ask'
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -l json -d 'Print the hooks and findings as JSON'
complete -c stopguard -n "__fish_stopguard_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -l json -d 'Print the list as JSON'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -f -a "disable" -d 'Take one hook out of its settings file, and keep it for later'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -f -a "enable" -d 'Put a disabled hook back'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -f -a "test" -d 'Run one hook now, as the client would'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and not __fish_seen_subcommand_from disable enable test help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from disable" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from disable" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from disable" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from enable" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from enable" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from enable" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from test" -l payload -d 'A JSON file whose fields replace those of the made-up payload' -r -F
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from test" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from test" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from help" -f -a "disable" -d 'Take one hook out of its settings file, and keep it for later'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from help" -f -a "enable" -d 'Put a disabled hook back'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from help" -f -a "test" -d 'Run one hook now, as the client would'
complete -c stopguard -n "__fish_stopguard_using_subcommand hooks; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand verify" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand verify" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand verify" -l json -d 'Print the result as JSON'
complete -c stopguard -n "__fish_stopguard_using_subcommand verify" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l since -d 'From this day, as YYYY-MM-DD, or from a time ago, such as 7d or 2w' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l until -d 'Through this day' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l all -d 'Read the transcripts of every project'
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l replay -d 'Show what the checks that need no repository would have said at each stop'
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l messages -d 'Also quote the latest promises, or with --replay the findings'
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -l json -d 'Print the figures as JSON'
complete -c stopguard -n "__fish_stopguard_using_subcommand audit" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand run" -l tasks -d 'A task file to work through; repeat it for more' -r -F
complete -c stopguard -n "__fish_stopguard_using_subcommand run" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand run" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand run" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand trust" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand trust" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand trust" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -l from -d 'Where the releases are: a URL or a folder' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -l to -d 'This version, even an older one' -r
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -l check -d 'Only say whether there is a newer release'
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -l refresh -d 'Download nothing; bring every install up to this binary'
complete -c stopguard -n "__fish_stopguard_using_subcommand upgrade" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l scope -d 'The install to remove [default: the narrowest here]' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l agent -d 'Only this agent\'s install; may be repeated' -r -f -a "claude\t'Claude Code'
codex\t'Codex CLI'
copilot\t'GitHub Copilot CLI'"
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l all -d 'Remove every recorded install'
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l purge -d 'Also remove an edited config; with --all, the state too'
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -s y -l yes -d 'Don\'t ask'
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -l dry-run -d 'Show the changes, and write nothing'
complete -c stopguard -n "__fish_stopguard_using_subcommand uninstall" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand attended" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand attended" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand attended" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand completions" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand completions" -s h -l help -d 'Print help'
complete -c stopguard -n "__fish_stopguard_using_subcommand hook" -l scope -d 'The scope of the settings entry that runs it' -r -f -a "user\t'You, in every project'
project\t'Everyone who clones this project'
local\t'You, in this project'"
complete -c stopguard -n "__fish_stopguard_using_subcommand hook" -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c stopguard -n "__fish_stopguard_using_subcommand hook" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c stopguard -n "__fish_stopguard_using_subcommand hook" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "init" -d 'Install the guard, and prove that it fires'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "status" -d 'Show what the guard checks here, and what is failing now'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "log" -d 'Show why recent stops were blocked, or weren\'t'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "check" -d 'Run the checks by hand or in CI'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "allow" -d 'Let the next stop through'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "pause" -d 'Switch the guard off for a while'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "resume" -d 'End a pause'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "config" -d 'Show or change the configuration'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "doctor" -d 'Explain why any hook doesn\'t fire or block'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "hooks" -d 'List all your hooks, or disable, enable or test one'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "verify" -d 'Prove that the guard fires, and that open sessions have loaded it'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "audit" -d 'Count why the agent stops, from its transcripts'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "run" -d 'Guard one scripted run, and exit with 1 if it leaves anything unresolved'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "trust" -d 'Approve this repository\'s config, and list what it can run'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "upgrade" -d 'Replace the binary with a newer release, and refresh every install'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "uninstall" -d 'Remove the guard, and restore the settings exactly'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "attended" -d 'Exit with 0 if this session would be guarded, and with 1 if not'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "completions" -d 'Print a completion script'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "hook" -d 'Answer a hook event on stdin; the agent runs this'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and not __fish_seen_subcommand_from init status log check allow pause resume config doctor hooks verify audit run trust upgrade uninstall attended completions hook help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "show" -d 'Print every value with its source'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "get" -d 'Print one value'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "set" -d 'Change one value, keeping the file\'s comments'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "unset" -d 'Remove one value, or a whole command'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from hooks" -f -a "disable" -d 'Take one hook out of its settings file, and keep it for later'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from hooks" -f -a "enable" -d 'Put a disabled hook back'
complete -c stopguard -n "__fish_stopguard_using_subcommand help; and __fish_seen_subcommand_from hooks" -f -a "test" -d 'Run one hook now, as the client would'
