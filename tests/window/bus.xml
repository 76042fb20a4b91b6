<?xml version="1.0" encoding="UTF-8"?>
<!-- A session bus that starts no services, so that it has only those that a test provides. -->
<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default">
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
    <allow own="*"/>
  </policy>
</busconfig>
