
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'stopguard' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'stopguard'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'stopguard' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install the guard, and prove that it fires')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show what the guard checks here, and what is failing now')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show why recent stops were blocked, or weren''t')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Run the checks by hand or in CI')
            [CompletionResult]::new('allow', 'allow', [CompletionResultType]::ParameterValue, 'Let the next stop through')
            [CompletionResult]::new('pause', 'pause', [CompletionResultType]::ParameterValue, 'Switch the guard off for a while')
            [CompletionResult]::new('resume', 'resume', [CompletionResultType]::ParameterValue, 'End a pause')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show or change the configuration')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Explain why any hook doesn''t fire or block')
            [CompletionResult]::new('hooks', 'hooks', [CompletionResultType]::ParameterValue, 'List all your hooks, or disable, enable or test one')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Prove that the guard fires, and that open sessions have loaded it')
            [CompletionResult]::new('audit', 'audit', [CompletionResultType]::ParameterValue, 'Count why the agent stops, from its transcripts')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Guard one scripted run, and exit with 1 if it leaves anything unresolved')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Approve this repository''s config, and list what it can run')
            [CompletionResult]::new('upgrade', 'upgrade', [CompletionResultType]::ParameterValue, 'Replace the binary with a newer release, and refresh every install')
            [CompletionResult]::new('uninstall', 'uninstall', [CompletionResultType]::ParameterValue, 'Remove the guard, and restore the settings exactly')
            [CompletionResult]::new('attended', 'attended', [CompletionResultType]::ParameterValue, 'Exit with 0 if this session would be guarded, and with 1 if not')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Answer a hook event on stdin; the agent runs this')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;init' {
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'The agent to guard; may be repeated [default: claude]')
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'Whose settings get the guard')
            [CompletionResult]::new('--test', '--test', [CompletionResultType]::ParameterName, 'The one command that must pass, instead of those found; "" for none')
            [CompletionResult]::new('--tasks', '--tasks', [CompletionResultType]::ParameterName, 'A task file that the agent must finish; may be repeated')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Ask nothing, and take the defaults')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Ask nothing, and take the defaults')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show the changes, and write nothing')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Make every check block')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Skip the proof that it fires')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;status' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;log' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'How many stops to show')
            [CompletionResult]::new('--number', '--number', [CompletionResultType]::ParameterName, 'How many stops to show')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Show the stops of every project')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the decisions as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;check' {
            [CompletionResult]::new('--message', '--message', [CompletionResultType]::ParameterName, 'A final message or a commit message to check as well')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Compare with where this branch left REV, not with HEAD')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'The mildest finding that makes it exit with 1')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the findings')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'The same as --format json')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;allow' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;pause' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--here', '--here', [CompletionResultType]::ParameterName, 'Only in this repository, not in every project')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;resume' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;config' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print every value with its source')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print one value')
            [CompletionResult]::new('set', 'set', [CompletionResultType]::ParameterValue, 'Change one value, keeping the file''s comments')
            [CompletionResult]::new('unset', 'unset', [CompletionResultType]::ParameterValue, 'Remove one value, or a whole command')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;config;show' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'Only what this scope''s file sets')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;config;get' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'Only from this scope''s file')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;config;set' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The file to write [default: the narrowest installed scope''s]')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;config;unset' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The file to write [default: the narrowest that sets it]')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;config;help' {
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print every value with its source')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print one value')
            [CompletionResult]::new('set', 'set', [CompletionResultType]::ParameterValue, 'Change one value, keeping the file''s comments')
            [CompletionResult]::new('unset', 'unset', [CompletionResultType]::ParameterValue, 'Remove one value, or a whole command')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;config;help;show' {
            break
        }
        'stopguard;config;help;get' {
            break
        }
        'stopguard;config;help;set' {
            break
        }
        'stopguard;config;help;unset' {
            break
        }
        'stopguard;config;help;help' {
            break
        }
        'stopguard;doctor' {
            [CompletionResult]::new('--explain', '--explain', [CompletionResultType]::ParameterName, 'Describe one rule')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Also run the hooks, after listing them and asking')
            [CompletionResult]::new('--fix', '--fix', [CompletionResultType]::ParameterName, 'Repair what can be repaired automatically, after showing the diff and asking')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Don''t ask')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Don''t ask')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the hooks and findings as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;hooks' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the list as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('disable', 'disable', [CompletionResultType]::ParameterValue, 'Take one hook out of its settings file, and keep it for later')
            [CompletionResult]::new('enable', 'enable', [CompletionResultType]::ParameterValue, 'Put a disabled hook back')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run one hook now, as the client would')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;hooks;disable' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;hooks;enable' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;hooks;test' {
            [CompletionResult]::new('--payload', '--payload', [CompletionResultType]::ParameterName, 'A JSON file whose fields replace those of the made-up payload')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;hooks;help' {
            [CompletionResult]::new('disable', 'disable', [CompletionResultType]::ParameterValue, 'Take one hook out of its settings file, and keep it for later')
            [CompletionResult]::new('enable', 'enable', [CompletionResultType]::ParameterValue, 'Put a disabled hook back')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run one hook now, as the client would')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;hooks;help;disable' {
            break
        }
        'stopguard;hooks;help;enable' {
            break
        }
        'stopguard;hooks;help;test' {
            break
        }
        'stopguard;hooks;help;help' {
            break
        }
        'stopguard;verify' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the result as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;audit' {
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this day, as YYYY-MM-DD, or from a time ago, such as 7d or 2w')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Through this day')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Read the transcripts of every project')
            [CompletionResult]::new('--replay', '--replay', [CompletionResultType]::ParameterName, 'Show what the checks that need no repository would have said at each stop')
            [CompletionResult]::new('--messages', '--messages', [CompletionResultType]::ParameterName, 'Also quote the latest promises, or with --replay the findings')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the figures as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;run' {
            [CompletionResult]::new('--tasks', '--tasks', [CompletionResultType]::ParameterName, 'A task file to work through; repeat it for more')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;trust' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;upgrade' {
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'Where the releases are: a URL or a folder')
            [CompletionResult]::new('--to', '--to', [CompletionResultType]::ParameterName, 'This version, even an older one')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Only say whether there is a newer release')
            [CompletionResult]::new('--refresh', '--refresh', [CompletionResultType]::ParameterName, 'Download nothing; bring every install up to this binary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;uninstall' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The install to remove [default: the narrowest here]')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent''s install; may be repeated')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Remove every recorded install')
            [CompletionResult]::new('--purge', '--purge', [CompletionResultType]::ParameterName, 'Also remove an edited config; with --all, the state too')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Don''t ask')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Don''t ask')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show the changes, and write nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;attended' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;completions' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'stopguard;hook' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The scope of the settings entry that runs it')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'stopguard;help' {
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install the guard, and prove that it fires')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show what the guard checks here, and what is failing now')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show why recent stops were blocked, or weren''t')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Run the checks by hand or in CI')
            [CompletionResult]::new('allow', 'allow', [CompletionResultType]::ParameterValue, 'Let the next stop through')
            [CompletionResult]::new('pause', 'pause', [CompletionResultType]::ParameterValue, 'Switch the guard off for a while')
            [CompletionResult]::new('resume', 'resume', [CompletionResultType]::ParameterValue, 'End a pause')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show or change the configuration')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Explain why any hook doesn''t fire or block')
            [CompletionResult]::new('hooks', 'hooks', [CompletionResultType]::ParameterValue, 'List all your hooks, or disable, enable or test one')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Prove that the guard fires, and that open sessions have loaded it')
            [CompletionResult]::new('audit', 'audit', [CompletionResultType]::ParameterValue, 'Count why the agent stops, from its transcripts')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Guard one scripted run, and exit with 1 if it leaves anything unresolved')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Approve this repository''s config, and list what it can run')
            [CompletionResult]::new('upgrade', 'upgrade', [CompletionResultType]::ParameterValue, 'Replace the binary with a newer release, and refresh every install')
            [CompletionResult]::new('uninstall', 'uninstall', [CompletionResultType]::ParameterValue, 'Remove the guard, and restore the settings exactly')
            [CompletionResult]::new('attended', 'attended', [CompletionResultType]::ParameterValue, 'Exit with 0 if this session would be guarded, and with 1 if not')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Answer a hook event on stdin; the agent runs this')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'stopguard;help;init' {
            break
        }
        'stopguard;help;status' {
            break
        }
        'stopguard;help;log' {
            break
        }
        'stopguard;help;check' {
            break
        }
        'stopguard;help;allow' {
            break
        }
        'stopguard;help;pause' {
            break
        }
        'stopguard;help;resume' {
            break
        }
        'stopguard;help;config' {
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print every value with its source')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print one value')
            [CompletionResult]::new('set', 'set', [CompletionResultType]::ParameterValue, 'Change one value, keeping the file''s comments')
            [CompletionResult]::new('unset', 'unset', [CompletionResultType]::ParameterValue, 'Remove one value, or a whole command')
            break
        }
        'stopguard;help;config;show' {
            break
        }
        'stopguard;help;config;get' {
            break
        }
        'stopguard;help;config;set' {
            break
        }
        'stopguard;help;config;unset' {
            break
        }
        'stopguard;help;doctor' {
            break
        }
        'stopguard;help;hooks' {
            [CompletionResult]::new('disable', 'disable', [CompletionResultType]::ParameterValue, 'Take one hook out of its settings file, and keep it for later')
            [CompletionResult]::new('enable', 'enable', [CompletionResultType]::ParameterValue, 'Put a disabled hook back')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run one hook now, as the client would')
            break
        }
        'stopguard;help;hooks;disable' {
            break
        }
        'stopguard;help;hooks;enable' {
            break
        }
        'stopguard;help;hooks;test' {
            break
        }
        'stopguard;help;verify' {
            break
        }
        'stopguard;help;audit' {
            break
        }
        'stopguard;help;run' {
            break
        }
        'stopguard;help;trust' {
            break
        }
        'stopguard;help;upgrade' {
            break
        }
        'stopguard;help;uninstall' {
            break
        }
        'stopguard;help;attended' {
            break
        }
        'stopguard;help;completions' {
            break
        }
        'stopguard;help;hook' {
            break
        }
        'stopguard;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
