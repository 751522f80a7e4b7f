"""The playground, driven by its keys."""

import re

from tests.helpers import level, state_of
from tests.screen import playing

LARGE = (140, 40)


async def test_it_opens_paused_and_says_what_to_press():
    async with playing() as player:
        for words in ("Book grid", "step 0", "PAUSED", "seed 7", "L opens the lessons", "Q+bonus"):
            assert words in player.text
        assert "Move with the arrows" in player.text


async def test_the_learner_learns_from_a_person_and_shows_the_sum():
    async with playing(noise=0, alpha=0.5) as player:
        assert "C1 → moved to D1, reward 0" in await player.press("up k right l right")
        text = await player.press("enter")
        assert "you  chose exit" in text
        assert "= (1 - 0.5)·0 + 0.5·1 = 0.5" in text
        assert "with return +1.00" in text
        text = await player.press("enter up up right right right")
        assert "Q(C1,→) ← (1 - α)·Q + α·(r + γ·max Q(D1,·))" in text
        assert "(1 - 0.5)·0 + 0.5·(0 + 0.9·0.5) = 0.225" in text


async def test_each_reason_for_an_action_is_told():
    reasons = set()
    for agent in ("epsilon-greedy", "bonus:k=0.5"):
        async with playing(level("S 1"), agent) as player:
            for _ in range(30):
                reasons.add(re.search(r"Last step.*\n.*\n│  (\w+) ", await player.press("."))[1])
    assert reasons == {"best", "tie", "random", "bonus"}


async def test_space_runs_an_arrow_still_moves_and_comma_goes_back():
    async with playing() as player:
        await player.press("up . left")
        before, text = state_of(player.session), player.text
        assert "RUNNING" in await player.press("space")
        await player.until(lambda: player.session.steps > 4)
        await player.press("down space")
        assert player.session.history.events[-1].move is not None
        await player.press(" ".join("," * (player.session.steps - 3)))
        assert state_of(player.session)[1:] == before[1:]
        assert player.text == text
        assert "very beginning" in await player.press(", , , ,")


async def test_speed_runs_from_one_step_a_second_to_max():
    async with playing() as player:
        assert "1 step/s" in await player.press("- - -")
        assert "speed max" in await player.press("+ " * 11)


async def test_e_finishes_the_episode_and_r_restarts_it():
    async with playing() as player:
        await player.press("e")
        assert "episode 2" in await player.until(lambda: "PAUSED" in player.text)
        await player.press("up up up r")
        assert (player.session.state, player.session.episodes) == ("A3", 1)


async def test_a_large_terminal_has_three_maps():
    async with playing(size=LARGE) as player:
        for words in ("Q-values", "3 Visits", "4 Bonus", "1 if untried", "optimal average +0.97"):
            assert words in player.text


async def test_the_error_view_marks_wrong_arrows():
    async with playing() as player:
        assert "9 wrong arrows" in await player.press("V")
    async with playing(agent="optimal") as player:
        assert "0 wrong arrows" in await player.press("V")


async def test_a_cell_is_inspected_by_cursor_or_click():
    async with playing(noise=0, size=LARGE) as player:
        text = await player.press("up up right right right enter enter i up up right right right")
        assert "Inspecting: D1" in text
        assert "#6 Q(D1,exit) ← (1 - 1)·0 + 1·1 = 1" in text
        assert "Here: A3" in await player.press("escape")
        assert "Inspecting: D2" in await player.click("hole -1")
        assert player.session.steps == 6


async def test_options_change_live_by_arrow_or_by_typing():
    async with playing() as player:
        await player.press("up up")
        visits = player.session.visits
        assert "must lie between 0 and 1" in await player.press("o 7 enter")
        await player.press("backspace 1 / n enter down down left left")
        text = await player.press("escape")
        assert "α falls as 1/n" in text
        assert (player.session.options["explore"], player.session.visits) == (
            "epsilon-greedy",
            visits,
        )
        assert "undid your change" in await player.press(",")


async def test_the_pickers_preview_and_start_a_new_run():
    async with playing() as player:
        text = await player.press("up w down")
        assert "narrow bridge" in text
        assert "-17.3" in text
        assert "step 1" in await player.press("escape")
        assert "Bridge · Q-learning" in await player.press("w down enter")
        assert "on-policy" in await player.press("a down")
        assert "Bridge · SARSA" in await player.press("enter")


async def test_starting_again_asks_first():
    async with playing() as player:
        assert "step 2" in await player.press("up up R n")
        assert "step 0" in await player.press("R y")


async def test_help_lists_the_keys_and_every_page_fits():
    async with playing() as player:
        assert "One step back" in await player.press("?")
        assert "k = 0.1" in await player.press("right")
        for _ in range(9):
            await player.press("right")
            while "↓ more" in player.text:
                await player.press("space")


async def test_every_key_gives_a_response():
    async with playing() as player:
        assert "does nothing here" in await player.press("n")
        assert "no exit here" in await player.press("enter")


async def test_it_says_when_there_is_nothing_to_learn_from():
    async with playing() as player:
        assert "No reward has been seen yet" in await player.press("up")
    async with playing(level("S . # 1")) as player:
        await player.until(lambda: "No exit can be reached" in player.text)
    async with playing(agent="exploratory-q") as player:
        assert "Q includes bonuses" in player.text


async def test_users_text_stays_text():
    typed = level('title = "[/ Q[s] [@click=app.quit]x \\u001b[2J"\nmap = "S . 1"')
    async with playing(typed, size=LARGE) as player:
        assert "[/ Q[s] [@click=app.quit]x [2J" in await player.click("[@click")


async def test_any_resize_is_survived():
    async with playing() as player:
        for size in ((1, 1), (79, 24), (300, 100), (80, 24)):
            await player.pilot.resize_terminal(*size)
            await player.press("v o escape")
            assert ("needs 80x24" in player.text) == (size == (79, 24))


async def test_a_planner_sweeps_forwards_and_back_and_writes_out_the_sum():
    async with playing(agent="value-iteration") as player:
        text = await player.press("up up right right . . . ,")
        assert "→  0.8·(0 + 0.9·1) + 0.1·(0 + 0.9·0) + 0.1·(0 + 0.9·0) = 0.72" in text
        await player.press("e")
        await player.until(lambda: "settled in" in player.text)
        assert "+0.85" in player.text
        await player.press("o left")
        await player.until(lambda: "+0.85" not in player.text)


async def test_a_passive_learner_is_shown_beside_the_truth():
    async with playing("cross", "model-based", size=LARGE) as player:
        assert "true +6.53" in player.text
        player.session.advance(steps=300)
        assert re.search(
            r"C +→ +D +\d+ +0\.\d\d +0\.80 +-1\.00 +-1\.00", await player.click("model  error")
        )


async def test_a_person_pulls_arms_and_asks_for_the_true_means():
    async with playing("broken-toe") as player:
        assert "regret 0.85" in await player.press("left enter")
        assert player.session.visits["bandit"] == {"surgery": 0, "buddy-taping": 0, "nothing": 1}
        assert "+0.950" not in player.text
        assert "+0.950" in await player.press("t")


async def test_a_person_plays_a_table_and_a_taxi():
    async with playing("racing-car") as player:
        assert "cool fast" in await player.press("down enter")
    async with playing("gym:Taxi-v4") as player:
        assert "drop off stayed" in await player.press("tab enter")
    async with playing("gym:FrozenLake-v1") as player:
        await player.press("down")
        assert player.session.visits["0"] == {"0": 0, "1": 1, "2": 0, "3": 0}
