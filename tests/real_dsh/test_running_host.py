from support.listing import Listing


def test_only_a_host_on_this_home_stops_a_change(kind, home, cli, make_home, make_cli):
    chat, other = home.ids["chat"], make_cli(make_home(kind))

    with home.serve() as host:
        assert cli.refusal("archive", chat) == "dsh-running"
        assert cli.listing().untitled() == Listing.of_dsh(host).untitled()
        other.change("archive", chat)

    assert chat not in cli.listing().archived
    cli.change("archive", chat)
