function golemd_run --description 'Run a program under golemd where that makes no difference to it'
    if isatty stdin; and isatty stdout; and isatty stderr; and test -z "$GOLEMD_SESSION_ID"
        test -x @PROGRAM@; and @GOLEMCTL@ shell-run --check -- $argv 2>/dev/null
        switch $status
            case 0
                @GOLEMCTL@ shell-run -- $argv
                return $status
            case 3
            case 130
                return 130
            case '*'
                printf 'golemctl: it does not start, so %s runs without golemd; install it again\n' $argv[1] >&2
        end
    end
    command $argv
end

# An alias is a function here, so it is kept, and its call of the program is led to golemd_run.
function golemd_define --argument-names name
    if not functions --query -- $name
        echo "function $name; golemd_run $name \$argv; end" | source
    else if functions --details --verbose -- $name | string match --quiet 'alias *'
        set --local call '^(\s*(?:\w+=[^\s"]*\s+)*)(?:command )?((?:[^\s=]*/)?'(string escape --style=regex -- $name)'"?)\s'
        functions -- $name | string replace --regex -- $call '${1}golemd_run $2 ' | source
    end
end
