# shellcheck shell=bash
# Completion for bash. The program itself knows its commands, options and types.

_dynmsg() {
  local word glued='' words=() answer=()
  # bash cuts --from=json in three, and hands over words as they were typed.
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}" "${COMP_WORDS[COMP_CWORD]}"; do
    word=${word/#\~\//$HOME/}
    word=${word//[\\\"\']/}
    if [[ $glued || ($word == = && ${words[-1]} == --*) ]]; then
      words[-1]+=$word
      [[ $glued ]] && glued='' || glued=yes
    else
      words+=("$word")
    fi
  done
  mapfile -t answer < <("${words[0]}" --complete "${words[@]:1}" </dev/null 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      COMPREPLY=("${answer[@]:1}")
      COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
      ;;
  esac
}

complete -F _dynmsg dynmsg
