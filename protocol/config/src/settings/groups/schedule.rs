use super::*;

group! {
    /// When requests are sent, and when the run ends.
    schedule: ScheduleSettings {
        /// Requests outstanding, as a multiple of `engine.maxConcurrency`.
        work_ahead_factor: usize = 2, in 1..=1000;
        /// Exchanges that may wait for the reports or the store before sending pauses.
        announcements_allowed_to_pile_up: usize = 1000, in 1..=MANY;
        /// Added to `engine.readTimeout` for requests still on the wire at the deadline.
        straggler_grace: Duration = seconds(10);
        /// Begin with one best guess for each operation.
        opening_lap: bool = true;
        /// The longest wait for one step of the opening lap.
        opening_lap_patience: Duration = seconds(2);
        /// After a signal, the wait for answers.
        interrupt_grace: Duration = seconds(2);
        /// After that, the wait for the reports and the store to be written.
        interrupt_writing_grace: Duration = seconds(5), in MILLISECOND..;
        /// After that, the time for finding out which files are missing.
        interrupt_looking_grace: Duration = seconds(1), in MILLISECOND..;
        /// End the run after `requestsBeforeStopping` requests.
        stop_after_requests: bool = false;
        /// The size of such a run.
        requests_before_stopping: usize = 1000, in 1..;
        /// End with exit code 5 when every request of the opening lap is answered 401.
        stop_when_the_opening_lap_is_refused: bool = true;
        /// Rest an operation that answers 429, or 503 with `Retry-After`.
        wait_when_told_to: bool = true;
        /// The first rest when the API names no time. It doubles each time.
        first_guessed_wait: Duration = seconds(1), in MILLISECOND..;
        /// The longest such rest.
        longest_guessed_wait: Duration = seconds(60), in MILLISECOND..;
        /// Give turns to operations by what they still have to show.
        steer_by_answers: bool = true, is ReplyDriven;
        /// End with exit code 5 when an API that worked stays away, or refuses every key.
        stop_when_the_api_is_gone: bool = true;
        /// How long such an API is waited for.
        outage_patience: Duration = seconds(30), in MILLISECOND..;
        /// Keep trying the document's address and the API, inside the budget, until they answer.
        wait_for_start: bool = false;
        /// Spend the end of the budget deleting what the run created.
        clean_up: bool = false;
    }
}
