"""A class on a Gymnasium environment, which guests make for themselves in the sandbox."""

from tests.serve.test_serve_present import lecture
from tests.serving import needs_ssh


@needs_ssh
def test_a_guest_takes_a_copy_and_steps_back(tmp_path):
    level = "gym:CartPole-v1:sutton_barto_reward=true", "--agent", "q-learning"
    with lecture(tmp_path, *level) as (lecturer, join), join("ada") as ada:
        ada.expect("Following the lecturer")
        lecturer.send("...")
        ada.expect(r"step 3\b")
        ada.send("c..")
        ada.expect("(?s)step 5 .*g follow")
        ada.send(",")
        ada.expect("step 4 ")
