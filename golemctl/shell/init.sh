# Runs a program under golemd where that makes no difference to it, and otherwise as `command` would.
function golemd_run {
    if [ -t 0 ] && [ -t 1 ] && [ -t 2 ] && [ -z "${GOLEMD_SESSION_ID-}" ]; then
        if @GOLEMCTL@ shell-run --check -- "$@" 2>/dev/null; then
            @GOLEMCTL@ shell-run -- "$@"
            return
        else
            case $? in
                3) ;;
                130) return 130 ;;
                *) printf 'golemctl: it does not start, so %s runs without golemd; install it again\n' "$1" >&2 ;;
            esac
        fi
    fi
    command "$@"
}

# An alias that calls the name reaches the function by itself. One that gives a path has to be led there.
function golemd_define {
    typeset -f -- "$1" >/dev/null || eval "function $1 { golemd_run '$1' \"\$@\"; }"
    case ${2%% *} in
        *=*) ;;
        */"$1") alias -- "$1=golemd_run $2" ;;
    esac
}
