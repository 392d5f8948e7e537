#pragma once

#include "backend/model/job_request.h"
#include "ui/fields/field_form.h"

#include <QButtonGroup>
#include <QCheckBox>

namespace bd {

// The form rows that select what a job runs: a command, a script or a function.
class WorkForm : public FormRows {
    Q_OBJECT

public:
    WorkForm();

    // Shows or hides the script and function modes. The selected mode stays visible, so that the form can
    // report it as unsupported.
    void updateAvailableOptions(bool scripts, bool functions)
    {
        m_modes.button(Script)->setVisible(scripts || m_modes.checkedId() == Script);
        for (const Mode mode : {Python, Octave})
            m_modes.button(mode)->setVisible(functions || m_modes.checkedId() == mode);
    }
    void load(const JobRequest& request);
    // Writes the fields to `request` and shows the applicable rows and hints. An error without a message
    // means that input is missing.
    Result<> store(JobRequest& request, bool hasTasks);
    [[nodiscard]] QString defaultName() const { return m_defaultName; }
    void setFile(const QString& path) { m_file->setText(path); }

Q_SIGNALS:
    void edited();
    void remoteFileRequested();

private:
    enum Mode { Command, Script, Python, Octave, Listed };
    void handleCommandEdit();
    void handleFileEdit();
    Result<> storeCommand(JobRequest& request, bool hasTasks);
    Result<> storeFile(JobRequest& request, Mode mode, bool hasTasks);

    QButtonGroup m_modes;
    QLineEdit* m_command = makeLineEdit("jobCommand");
    QCheckBox* m_inShell = new QCheckBox(tr("Run it in a shell, for | > ; * and $"));
    QLineEdit* m_file = makeLineEdit("jobFile");
    QLineEdit* m_arguments = makeLineEdit("jobArguments");
    QLineEdit* m_array = makeLineEdit("jobArray");
    Row m_modeRow;
    Row m_commandRow;
    Row m_shellRow;
    Row m_fileRow;
    Row m_argumentsRow;
    Row m_arrayRow;
    bool m_userChoseShell = false;
    QString m_defaultName;
    std::vector<TaskRequest> m_listedTasks;
};

} // namespace bd
