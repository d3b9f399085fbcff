// Runs compound-memory's hooks for OpenCode. Where that command is missing or fails, this does nothing.
import { execFile } from "node:child_process"

const TOOLS = ["read", "edit", "write", "apply_patch", "patch", "bash", "shell"]

// What both major versions need of the hooks.
const hooksIn = (directory, version) => {
  const parents = new Map() // of subagents' sessions
  const started = new Set()

  const run = (event, session, payload) =>
    new Promise((done) => {
      const words = ["hook", event, "--provider", "opencode"]
      const child = execFile("compound-memory", words, { cwd: directory, timeout: 5000 }, (_, output) => {
        try {
          done(JSON.parse(output) ?? {})
        } catch {
          done({})
        }
      })
      const ids = parents.has(session) ? { session_id: parents.get(session), agent_id: session } : { session_id: session }
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ ...ids, cwd: directory, opencode_version: version, ...payload }))
    }).catch(() => ({}))

  return {
    meet: (session) => session?.parentID && parents.set(session.id, session.parentID),
    prompt: async (session, prompt) => {
      const first = parents.has(session) ? "subagent" : "start"
      const start = started.has(session) ? {} : await run(first, session, {})
      started.add(session)
      const { additionalContext } = await run("prompt", session, { prompt })
      return { text: [start.additionalContext, additionalContext].filter(Boolean).join("\n"), notice: start.systemMessage }
    },
    // The only error that leaves this plugin: it stops the call, and the model reads it.
    before: async (session, tool, input) => {
      const isServers = !TOOLS.includes(tool) && tool?.includes("_")
      if (tool === "read" || !(isServers || TOOLS.includes(tool))) return
      const { pause } = await run("before", session, { tool_name: isServers ? `mcp:${tool}` : tool, tool_input: input })
      if (pause) throw new Error(pause)
    },
    tool: async (session, tool, input) => {
      if (!TOOLS.includes(tool)) return
      const reply = await run("tool", session, { tool_name: tool, tool_input: input })
      return reply.additionalContext
    },
    compact: (session) => run("compact", session, {}),
    endTurn: async (session, sendBack, status) => {
      if (!started.has(session) || parents.has(session)) return
      // Both start at once, since `opencode run` waits for neither.
      const ended = run("end", session, { hook_event_name: "Stop" })
      const { pause } = await run("finish", session, { status })
      await ended
      if (pause) await sendBack(pause)
    },
  }
}

// OpenCode 1.
const server = async ({ client, directory }) => {
  const hooks = hooksIn(directory, 1)
  const cutShort = new Set() // by the person or by an error, and so not to be sent back
  const onIdle = (id) => {
    const body = (text) => ({ parts: [{ type: "text", text, synthetic: true }] })
    const sendBack = (text) => client.session.promptAsync({ path: { id }, body: body(text) })
    return hooks.endTurn(id, sendBack, cutShort.has(id) ? "aborted" : "completed").catch(() => {})
  }
  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") hooks.meet(properties.info)
      else if (type === "session.compacted") await hooks.compact(properties.sessionID)
      else if (type === "session.error") cutShort.add(properties.sessionID)
      else if (type === "session.idle") await onIdle(properties.sessionID)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      cutShort.delete(sessionID)
      if (!parts.length) return
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text)
      const { text, notice } = await hooks.prompt(sessionID, typed.join("\n"))
      if (text) {
        // Parts are ordered by id. A synthetic one is sent to the model, and not shown as the person's.
        parts.push({ id: `${parts.at(-1).id}m`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
      }
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {})
    },

    "tool.execute.before": ({ tool, sessionID }, { args }) => hooks.before(sessionID, tool, args),

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = await hooks.tool(sessionID, tool, args)
      if (text) result.output += `\n\n${text}`
    },
  }
}

// OpenCode 2. An error in a hook would refuse the person's prompt.
const setup = async (ctx) => {
  const hooks = hooksIn(ctx.location.directory, 2)
  const harmless = (work) => (event) => work(event).then(() => {}, () => {})

  const onPrompt = async ({ sessionID, prompt }) => {
    hooks.meet(await ctx.session.get({ sessionID }))
    const { text } = await hooks.prompt(sessionID, prompt.text)
    if (text) await ctx.session.synthetic({ sessionID, text, resume: false })
  }
  const onTool = async (event) => {
    if (event.status !== "completed") return
    const text = await hooks.tool(event.sessionID, event.tool, event.input)
    if (!text) return
    const { content = [] } = event.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    event.result = { ...event.result, content: [...parts, { type: "text", text: `\n\n${text}` }] }
  }
  await ctx.session.hook("prompt", harmless(onPrompt))
  await ctx.tool.hook("execute.before", ({ sessionID, tool, input }) => hooks.before(sessionID, tool, input))
  await ctx.tool.hook("execute.after", harmless(onTool))
  await ctx.session.hook("compaction", harmless(({ sessionID }) => hooks.compact(sessionID)))
  const onIdle = ({ sessionID }) => hooks.endTurn(sessionID, (text) => ctx.session.synthetic({ sessionID, text, resume: true }))
  await ctx.session.hook("experimental.idle", harmless(onIdle))
}

export default { id: "compound-memory", server, setup }
