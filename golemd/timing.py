"""Every time constant of the daemon. Those that users can set are in `config`."""

from msgspec import Struct


class Timing(Struct, frozen=True):
    """All values are seconds."""

    # When the screen is looked at.
    frame_drawn: float = 0.04  # silence after which a frame counts as drawn
    look_gap: float = 0.1  # at least, between two scheduled looks
    unsettled_look: float = 0.2  # at most, for output that never pauses
    flood_look: float = 1.0  # the same in a flood
    open_frame: float = 1.0  # at most, for a synchronised update to end
    open_frame_gap: float = 0.02  # between two tries meanwhile
    quiet: float = 4.0  # after this silence, time alone changes a verdict only by the stall rule or a lapse
    awaited_look: float = 0.5  # between looks while a client waits
    awaited_quiet: float = 20  # silence after which even those looks stop
    quiet_check: float = 8.0  # at most, between two kernel checks of a quiet session
    quiet_tick: float = 1.0  # of the timer that all quiet sessions share
    suspension_checks: tuple[float, ...] = (0.3, 1.0)  # after Ctrl-Z
    process_list: float = 2.0  # at most, between two walks of /proc
    verdicts_kept: float = 2.0  # at most, before a screen on which only a spinner turns is searched again
    replay_tail: float = 2.0  # replayed after the last event of a recording that gives no duration

    # What counts as evidence.
    key_echo: float = 0.35  # a change this soon after a key is its echo
    key_reaction: float = 1.0  # output this soon after a key was caused by it
    resize_text: float = 1.0  # text this soon after a resize is not new
    animation_window: float = 3.5  # the steps of one animation lie within this
    animation_frozen: float = 2.5  # a busy program may miss frames for this long
    stream_pause: float = 10.0  # a stream may pause for this long while the program repaints
    caret_blink: float = 1.5  # a drawn caret may be off for this long
    report_drawn: float = 1.0  # for the screen to catch up with a report or a bell
    report_stale: float = 3.0  # a still screen for this long weakens a report of work
    report_leads: float = 0.2  # a change this soon after a report belongs to it
    signal_lapse: float = 25.0  # a title or a report of work gives way to an idle screen that is still for this long
    still_list: float = 3.0  # a highlighted list that is still for this long need not wait for the stall rule
    menu_opened: float = 2.5  # a menu this soon after a key at rest may be the user's own

    # How long a verdict must hold to become the state.
    confirm_firm: float = 0.12
    confirm_error: float = 0.3  # the error's words may be drawn a little later
    confirm_unblocked: float = 0.7  # a dialog may blink or be redrawn
    confirm_asked_anew: float = 2.5  # a line that is printed again may pass for streaming text at first
    confirm_line_prompt: float = 0.25
    confirm_input_box: float = 0.8  # a box stays up between the steps of a turn
    confirm_weak_work: float = 0.4
    confirm_label: float = 1.0  # a label that nothing is known to wait at may be a line that is half printed
    confirm_same_menu: float = 0.9  # a slow program leaves an answered menu up
    confirm_report: float = 0.35  # a report tends to come ahead of its dialog, which says more
    confirm_report_over_box: float = 1.5  # that dialog may wait for the input box to go
    confirm_report_held: float = 3.0  # or be held back because the user has just typed
    repaint: float = 0.5  # after a resize, from the program's first output
    repaint_start: float = 2.0  # at most, for that output
    reflow: float = 3.0  # after a resize, other wrapping is the same prompt

    # Turns and readiness.
    interrupted: float = 3.0  # a turn that ends this soon after Esc or Ctrl-C was ended by the user
    quick_turn: float = 5.0  # an error this soon after Enter is that message's
    error_drawn: float = 0.5  # for an error to be drawn
    reply_start: float = 15.0  # at most, for an agent to begin its reply
    command_start: float = 2.0  # the same for a slash command, which need not print anything
    box_steady: float = 0.8  # without new text, before a turn in an input box is over
    line_steady: float = 0.15  # the same at a line prompt
    silent_ready: float = 2.0  # silence after which a program that is never idle takes input
    asleep_ready: float = 10.0  # the same for one that sleeps, and so is probably starting

    # Conversations and changes.
    conversation_checks: tuple[float, ...] = (0.25, 0.8, 2, 4, 8, 16)  # of an agent's files, after input
    twin_message: float = 4.0  # at most, for a first message to be logged before another session gets the same
    chat_log_lag: float = 1.5  # at most, for a reply on the screen to be in the chat log
    file_times: float = 2.0  # a file's time may lag the clock by this much
    baseline: float = 3.0  # at most, for a work tree to be noted; the session's start waits for it
    changes: float = 10.0  # at most, for it to be compared
    changes_awaited: float = 2.0  # at most, for that count before an alert goes without it
    git_exit: float = 1.0  # for a git that has run out of time to end
    listing_recap: float = 0.3  # at most, for a listing to have the reply of a turn that has just ended
    queue_retry: float = 0.5  # before a queued message that was refused is tried again

    # Typing.
    confirm: float = 10.0  # at most, for input to show its effect
    output_paused: float = 0.03  # silence before a look that input depends on
    output_unpaused: float = 0.2  # at most, for that silence
    first_poll: float = 0.001
    longest_poll: float = 0.03
    person_echo: float = 0.5  # for a person's keys to show
    agent_echo: float = 0.3  # for an agent's keys to show on a prompt
    enter_after_paste: float = 0.55  # some programs take an earlier Enter as part of the paste
    enter_after_keys: float = 0.25  # the same after a burst of keys
    placeholder_steady: float = 0.3  # for a placeholder that stands for the text
    wrong_echo: float = 2.0  # an input that shows something else for this long will not show the text
    no_echo: float = 1.0  # after this, a program is taken not to echo
    prompt_settled: float = 2.5  # at most, for a prompt that is changing
    silent_reader: float = 1.5  # after this, a line that was read counts as taken
    young_dialog: float = 0.5  # some dialogs ignore keys at first
    key_ignored: float = 2.0  # after this, a menu has ignored a key
    menu_linger: float = 1.0  # a menu may highlight the chosen option before it closes
    after_arrow: float = 0.04  # for what follows the highlight to be drawn
    arrow_ignored: float = 0.7  # after this, an arrow key has done nothing
    follow_up_dialog: float = 2.0  # one that opens this soon after an answer is taken to come of it
    stray_watch: float = 0.15  # after a deciding key, every frame is examined for another dialog
    after_refusal: float = 60  # at most, for an agent to become ready for the text that follows a refusal
    between_reads: float = 0.3  # a menu may leave raw mode for this long after each key
    between_keys: float = 0.02
    after_esc: float = 0.3  # or Esc and the next key read as one Alt combination
    double_ctrl_c: float = 2.5  # within this, a second Ctrl-C quits an agent
    turn_start: float = 3.0  # for a turn that was only just sent to show
    key_read: float = 3.0  # at most, for a raw key to be read

    # Output and attached terminals.
    fair_share: float = 0.001  # of reading, before the other sessions get their turn
    slow_output: float = 5.0  # after output that was slow to process, reads stay small
    line_finished: float = 1.5  # a line that stands this long is finished; longer than a timer's tick
    line_erased: float = 0.7  # an erased line may be drawn again within this
    closed_pty_poll: float = 0.1  # a terminal that nobody has open stays readable
    fault_shown: float = 60  # at least, in `ls`
    fault_retry: float = 1.0  # before a session's task that failed runs again
    terminal_stalled: float = 3.0  # without progress, before a terminal is skipped
    crop_interval: float = 1 / 30
    notice: float = 4.0
    notice_over_output: float = 1.5

    # Alerts.
    alert_gather: float = 0.08  # so that events of one moment are seen together
    burst_gap: float = 3.0
    being_answered: float = 2.0  # an alert waits this long for an answer that is under way
    clock: float = 5  # at most, between two looks at the time of day while a mute runs out
    inline_reply: float = 5  # at most, for a session whose turn has ended to take a reply
    just_used: float = 3.0  # an agent that was typed by its name and ends this soon after a key was watched
    agent_check: float = 2.0  # between checks that a borrowed ssh agent is still there
    focus_step: float = 3.0  # at most, for a command that brings up a pane, a tab or a window
    click_notice: float = 20
    test_alert: float = 0.5
    terminal_failure: float = 3  # a terminal that ends badly this soon never opened
    program_lookup: float = 5  # for the alert command or the terminal to be found
    bus_connect: float = 5
    early_click: float = 0.05  # for the reply that names a notification, if a click came first
    bus_pause: float = 0.2  # at least, before connecting again
    bus_call: float = 25
    bus_first_retry: float = 1.0
    bus_longest_retry: float = 5.0

    # Limits on waiting for other processes and for disks.
    worker_connect: float = 10
    systemd_run: float = 10
    scope: float = 1.0  # for the user manager, before a program starts without a scope
    scope_after_miss: float = 0.1  # the same, while it has not answered since
    scope_for_limit: float = 5.0  # the same, before a start that must have a limit fails
    memory_kill: float = 5.0  # a program that fails this soon after a kill for memory in its scope has died of it
    least_leftover_grace: float = 1.0  # for what a program has left behind, if the program has used up the grace
    keeper_start: float = 5.0
    keeper_missed: float = 0.5  # without a keeper, before the daemon itself watches for exits
    keeper_awaited: float = 5.0  # for a keeper that is being replaced, before a stop does without it
    keeper_returns: float = 5.0  # for a keeper to make its deleted socket again
    keeper_exit: float = 3.0
    spawn: float = 20  # for all of a start; with the next, less than a client waits for its reply
    spawn_reply: float = 1.0  # after that, for the keeper to say how it went
    kill: float = 5
    socket_takeover: float = 20
    socket_check: float = 2.0  # between checks that the files beside the socket have not been deleted
    poll: float = 0.02  # where there is no event to wait for
    hang_up_poll: float = 0.5  # between checks for a client that has left
    probe_test: float = 1
    hello: float = 10
    rest_of_frame: float = 20
    parting: float = 1.0
    admission_warning: float = 60  # between two warnings of refused connections
    inbox_gather: float = 0.05
    server_checks: tuple[float, ...] = (0.5, 2, 8, 30)  # between searches for shared servers; the last only at work
    loads: float = 2.0  # between two readings of memory and CPU for a dashboard
    file_system: float = 10  # for a user's folder or file, which may be on a network that hangs
    git_branch: float = 0.5
    storing_retry: float = 2  # after a write has failed, as on a full disk
    longest_storing_retry: float = 30  # for a journal, whose checkpoint is slow to make
    doubtful_exit: float = 3.0  # a machine that shuts down signals us and the programs in any order


TIMING = Timing()
