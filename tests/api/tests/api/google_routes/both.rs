//! The tests of Google's tools that must hold on both routes. The others run on REST alone.

macro_rules! on_both_routes {
    ($($area:ident::$file:ident: $($test:ident),*;)*) => {$($(
        mod $test {
            use vestibule_protocol::ApiRoute;

            #[tokio::test]
            async fn rest() {
                crate::$area::$file::$test(ApiRoute::Rest).await;
            }

            #[tokio::test]
            async fn mcp() {
                crate::$area::$file::$test(ApiRoute::Mcp).await;
            }
        }
    )*)*};
}

on_both_routes! {
    reading::search:
        one_call_gives_all_that_triage_needs,
        two_accounts_are_merged_by_date_and_each_message_is_read_in_its_own,
        a_snippet_holds_only_what_is_shown,
        wrong_arguments_are_answered_with_the_way_to_correct_them;
    reading::thread:
        quoted_history_is_folded_and_can_be_asked_for,
        a_long_thread_gives_its_newest_messages_first_and_the_rest_by_cursor;
    reading::message:
        text_is_decoded_once_whether_or_not_it_comes_with_its_message,
        hidden_text_is_dropped_and_the_result_says_so;
    reading::real_mail:
        a_message_is_never_an_unexplained_blank,
        a_plain_part_that_nobody_sees_is_left_out_or_marked,
        thousands_of_recipients_are_counted_or_the_cut_is_named,
        spam_and_trash_are_searched_when_named_and_an_empty_result_says_so;
    reading::hard_mail:
        broken_messages_fail_neither_their_thread_nor_a_search;
    reading::cursors:
        pages_give_every_hit_of_two_accounts_once,
        mail_that_comes_or_goes_between_pages_shifts_nothing;
    reading::calendar:
        an_event_has_its_times_people_place_and_link,
        a_day_is_the_calendars_own,
        a_series_is_expanded_behind_empty_pages,
        added_calendars_are_read_and_named,
        a_description_keeps_its_lines_and_links_and_loses_what_is_hidden,
        a_long_description_is_cut_and_can_be_asked_for,
        a_wrong_range_is_answered_with_the_way_to_correct_it;
    reading::drive:
        a_name_stays_text,
        a_wrong_or_trashed_file_is_explained,
        many_files_with_huge_names_come_in_bounded_pages;
    guards::secrets:
        a_secret_at_the_end_of_a_page_or_of_a_snippet_is_caught,
        a_search_tells_a_right_guess_from_a_wrong_one_by_nothing,
        the_owner_releases_one_value_to_one_agent_on_record;
    guards::every_tool:
        no_tool_gives_a_planted_secret_or_a_message_outside_the_rules;
    guards::rules:
        a_message_outside_the_rules_looks_like_one_that_does_not_exist,
        pages_are_full_and_a_thread_counts_only_what_the_agent_may_see;
    guards::pause_and_pace:
        past_its_pace_an_agent_waits_for_continue_and_a_message_counts_once;
    drafts::content:
        bad_arguments_are_refused_before_the_owner_is_asked,
        the_approval_names_recipients_that_the_owner_never_wrote_to;
    drafts::forwards:
        it_names_the_attachments_that_stay_behind,
        it_needs_the_read_grant_and_obeys_the_agents_guards;
    drafts::edits:
        only_the_edited_version_can_be_approved_and_the_agent_learns_what_changed;
    drafts::repeats:
        a_revision_withdraws_the_request_that_waits_and_leaves_one_draft;
}
