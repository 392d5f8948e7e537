#include "backend/schedulers/slurm/slurm_commands.h"

#include <QRegularExpression>

namespace bd {

Command withStableOutput(Command command)
{
    static const QStringList filtersAndFormats =
        addPrefixToEach("SQUEUE_",
                        "ACCOUNT ARRAY ARRAY_UNIQUE FORMAT FORMAT2 LICENSES NAMES PARTITION PRIORITY QOS "
                        "SORT STATES USERS") +
            addPrefixToEach("SINFO_", "FORMAT PARTITION SORT")
        << "SACCT_FORMAT";
    // Without TZ, each printed time costs an access to /etc/localtime.
    command.environment = {"LC_ALL=C", "TZ=UTC0", "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"};
    command.unset = filtersAndFormats;
    return command;
}

QStringList addPrefixToEach(const QString& prefix, const QString& names)
{
    return names.split(' ').replaceInStrings(QRegularExpression("^"), prefix);
}

qint64 parseSlurmDuration(const QString& text)
{
    const qsizetype dash = text.indexOf('-');
    qint64 seconds = 0;
    for (const QStringView part : QStringView(text).mid(dash + 1).split(u':').mid(0, 3))
        seconds = seconds * 60 + part.toInt();
    return seconds + (dash > 0 ? qint64(QStringView(text).left(dash).toInt()) * 86400 : 0);
}

bool isSlurmDownMessage(const QString& output)
{
    static const QRegularExpression pattern(
        "slurm_load_(?!.*permission denied)|Unable to contact|timed out|Connection refused|Zero Bytes|"
        "connection failure|Problem talking to the database");
    return output.contains(pattern);
}

Error makeSlurmDownError(const QString& output)
{
    return {Error::Unreachable, tr("Slurm’s controller does not respond."),
            tr("It may be restarting or overloaded; try again later."), output};
}

Error makeSlurmNotFoundError(const QString& program, const QString& output)
{
    return {Error::Failed, tr("Slurm’s %1 was not found on the host.").arg(program),
            tr("If Slurm requires a module, put “module load slurm” in the profile’s shell set-up "
               "(connection.setup); if the host has no scheduler, choose direct."),
            output};
}

Result<> checkController(const Reply& reply, const QString& program)
{
    if (reply.status == 127)
        return std::unexpected(makeSlurmNotFoundError(program, reply.combinedOutput()));
    if (isSlurmDownMessage(reply.combinedOutput()))
        return std::unexpected(makeSlurmDownError(reply.combinedOutput()));
    return {};
}

} // namespace bd
