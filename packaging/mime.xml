<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-batchdeck-profile">
    <comment>Batchdeck cluster profile</comment>
    <sub-class-of type="application/x-yaml"/>
    <icon name="batchdeck"/>
    <glob pattern="*.batchdeck"/>
  </mime-type>
</mime-info>
