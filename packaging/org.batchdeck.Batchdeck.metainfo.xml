<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.batchdeck.Batchdeck</id>
  <name>Batchdeck</name>
  <summary>Launch and watch jobs on computing clusters</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Describe a cluster once, in a form. Then launch batch, parallel and pool jobs on it and watch its queue live
      from your desktop, over SSH, with nothing for an administrator to install.
    </p>
  </description>
  <launchable type="desktop-id">org.batchdeck.Batchdeck.desktop</launchable>
  <provides>
    <binary>batchdeck</binary>
    <mediatype>application/x-batchdeck-profile</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
