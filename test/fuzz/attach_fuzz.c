/* What the launcher reads from a JVM: attach replies, the agent's reply file, hsperfdata and the command line. */
#include "fuzz.h"

#include "cli/attach_reply.h"
#include "cli/jvm_facts.h"

void fuzz_seeds(void (*add)(struct text)) {
    add(TEXT("0\nreturn code: 100\n"));
    add(TEXT("0\n-1\n"));
    add(TEXT("-1\nlibtagent.so was not loaded.\n"));
    add(TEXT("0\njava\0-cp\0a\0-Dx=y\0--module=m/App\0-jar\0x\0"));
    add(TEXT("\xca\xfe\xc0\xc0....................\x20\0\0\0...."
             "\x1c\0\0\0\x14\0\0\0\4\0\0\0....\x18\0\0\0key\0App\0"));
}

bool fuzz_one(struct text input) {
    struct attach_reply reply;
    bool is_reply = attach_reply_parse(input, &reply);
    REQUIRE(lies_inside(reply.message, input) && (is_reply || !reply.agent_ran));
    /* A reply that lacks its last line end may have lost digits. */
    REQUIRE(!reply.agent_ran || memchr(input.bytes, '\n', input.length) != memrchr(input.bytes, '\n', input.length));
    struct text messages;
    struct text answer;
    if (attach_reply_split(input, &messages, &answer))
        REQUIRE(lies_inside(messages, input) && lies_inside(answer, input) &&
                messages.length + 1 + answer.length == input.length);
    REQUIRE(lies_inside(jvm_main_of_command_line(input), input));
    struct text value = {0};
    bool has_counter = perf_data_find(input, "key", &value);
    REQUIRE(lies_inside(value, input));
    return is_reply || has_counter;
}
