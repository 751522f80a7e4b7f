"""rlplay learn, on problems as they are set: given Q-tables, untried actions, and bandits."""

import pytest

import rlplay
from rlplay.logs.log_file import read_log
from tests.helpers import compiled, plain

LOSSES = "B, east, x, -4\nA, east, B, 0\n"


def learn(text, agent="q-learning:alpha=1", **given):
    return rlplay.learn(read_log(text), agent, **given)


@pytest.mark.parametrize("actions", [(), ("--actions", "left,right"), ("--actions", "seen")])
def test_one_update_from_a_given_table(cli, write, actions):
    args = "--agent", "q-learning:alpha=0.5", "--gamma", 0.9, *actions
    table = "--initial", "A:right=2,B:left=4,B:right=10"
    assert cli.json("learn", write("A, right, B, -1"), *args, *table)["q"]["A"]["right"] == 5


def test_a_given_table_may_have_actions_that_the_log_lacks():
    given = {"initial": {"B:stay": -6, "B:go": -8}}
    assert learn("A, go, B, 1", actions="go,stay", **given).q["A"]["go"] == -5
    with pytest.raises(rlplay.InputError, match="--actions"):
        learn("A, go, B, 1", **given)


def test_a_given_q_leaves_out_the_learners_that_keep_none(cli, write):
    answers = cli.json("learn", write("A, up, B, 1"), "--initial", "B:down=2")["agents"]
    assert [x["agent"] for x in answers] == ["model-based", "q-learning", "sarsa"]


def test_untried_actions_count_and_both_answers_are_shown(cli, write):
    args = "learn", write(LOSSES), "--agent", "q-learning:alpha=1"
    answer = cli.json(*args)
    assert answer["q"]["A"] == {"east": 0, "north": 0, "south": 0, "west": 0}
    assert answer["seen_only"]["q"]["A"] == {"east": -4}
    assert "Q (seen only)" in cli.text(*args) and "--actions seen" in cli.text(*args)


@pytest.mark.parametrize(("actions", "q"), [("seen", -4), ("east", -4), ("west", 0)])
def test_the_flag_settles_it(actions, q):
    answer = learn(LOSSES, actions=actions)
    assert (answer.q["A"]["east"], answer.seen_only) == (q, None)


def test_there_is_one_answer_where_untried_actions_change_nothing():
    assert learn("B, east, x, 4\nA, east, B, 0").seen_only is None


def test_a_state_that_takes_exit_has_only_that():
    q = learn("B, exit, x, -4\nA, walk, B, 0\nC, run, B, 0").q
    assert q == {"B": {"exit": -4}, "A": {"walk": -4, "run": 0}, "C": {"run": -4, "walk": 0}}


def test_model_based_plans_with_what_it_saw():
    assert learn(LOSSES, "model-based").values["A"] == -4


@pytest.mark.parametrize("header", ["state,action,reward,next_state,next_action\n", ""])
@pytest.mark.parametrize("explain", [False, True])
def test_sarsa_uses_the_next_action_of_the_log(header, explain):
    text = header + "A,up,0,B,up\nB,up,2,A,down\nA,down,1,B,up"
    answer = learn(text, "sarsa:alpha=0.5", initial={"B:down": 8}, explain=explain)
    assert (answer.q["A"]["down"], answer.episodes) == (1, 1)


@pytest.mark.parametrize("agent", ["sarsa:alpha=1", "sarsa-lambda:alpha=1"])
def test_a_state_with_a_next_action_is_not_terminal(agent):
    text, table = "s,a,r,s',a'\nA,up,1,B,left\nC,up,3,x,-", {"B:left": -5, "B:up": 9}
    with compiled() if agent.startswith("sarsa:") else plain():  # test_logs.py has that loop too
        q = learn(text, agent, initial=table).q
    assert (q["A"]["up"], q["C"]["up"]) == (-4, 3)


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("arm,reward\n1,3\n2,0\n1,1", {"1": 2, "2": 0}),
        ("Reward;Action\n-1;red\n-2;red\n-6;red\n0,5;blue", {"red": -3, "blue": 0.5}),
    ],
)
def test_pulls_give_the_mean_of_each_arm(cli, write, text, means):
    (answer,) = cli.json("learn", write(text))["agents"]
    assert answer["q"]["bandit"] == pytest.approx(means)
