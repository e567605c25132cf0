"""Which values of VAGRANT_BOX name a cloud image, and where it and its checksum are then found."""

from pathlib import Path

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar, trust_as_template

ROLE = Path(__file__).parents[2] / "roles/vagrant_lab"


def resolved(name, **variables):
    loader, known = DataLoader(), {}
    for folder in ("defaults", "vars"):
        known |= loader.load_from_file(str(ROLE / folder / "main.yml"), trusted_as_template=True)
    return Templar(loader, known | variables).template(trust_as_template(f"{{{{ __vagrant_lab_{name} }}}}"))


@pytest.mark.parametrize("box", ["ubuntu-22.04", "cloud-image/ubuntu-22.04"])
def test_an_ubuntu_release_is_its_checked_cloud_image(box):
    chosen = {"vagrant_lab_box": box, "vagrant_lab_ubuntu_images": "file:///mirror"}
    assert resolved("is_cloud_image", **chosen) is True
    assert resolved("image", **chosen) == "file:///mirror/22.04/release/ubuntu-22.04-server-cloudimg-amd64.img"
    assert resolved("image_checksum", **chosen) == "sha256:file:///mirror/22.04/release/SHA256SUMS"


@pytest.mark.parametrize("box", ["debian.qcow2", "file:///images/debian.raw"])
def test_another_image_is_taken_as_it_is_named(box):
    found = [resolved(name, vagrant_lab_box=box) for name in ("is_cloud_image", "image", "image_checksum")]
    assert found == [True, box, ""]


@pytest.mark.parametrize("box", ["", "ubuntu-24.04.box", "file:///boxes/mine", "bento/ubuntu-24.04"])
def test_finished_boxes_and_the_default_are_no_cloud_images(box):
    assert resolved("is_cloud_image", vagrant_lab_box=box) is False
