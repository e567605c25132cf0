from lab_privacy import assert_apart_from_this_machine, assert_keys_are_private


def test_the_labs_keys_are_its_own_and_private(lab):
    assert_keys_are_private(lab)


def test_the_lab_listens_on_no_address_of_this_machine(lab):
    assert_apart_from_this_machine("mountinfo", "/vagrant-home ")
